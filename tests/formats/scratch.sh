#!/bin/bash
# For the scripts that write samples.

# Works in a new folder with a cache of its own, and removes it at the end. Samples record its path,
# so that is fixed.
enter_scratch() {
    scratch=$1
    mkdir "$scratch"
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || exit
    export REFEREE_CACHE_DIR=$PWD/cache
}
