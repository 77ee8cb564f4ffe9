#!/bin/sh
# A faulty entry: it rides east, and exits when that is blocked. A trapped seat must still move.
while IFS= read -r line; do
    case $line in
        *'@ '*) echo east ;;
        *@*) exit ;;
    esac
done
