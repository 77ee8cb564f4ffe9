#!/bin/sh
# A faulty entry: it answers every view with "north", and so runs into the move limit.
while read -r line; do
    if [ "$line" = . ]; then
        echo north
    fi
done
