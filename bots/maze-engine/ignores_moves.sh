#!/bin/sh
# A faulty entry: it never reads the map, and shows an open hall whatever the player does.
while printf 'continue\n   \n @ \n   \n.\n' && read -r _; do
    :
done
