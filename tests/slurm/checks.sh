# shellcheck shell=bash
# Each check_* runs in a folder of its own that holds a contest, and fails at its first failing command.

# 18 matches. The entry `z-held` waits for as long as gate/closed exists.
write_contest() {
    mkdir bots gate
    echo 'echo 1111111111111111' >bots/wrong.sh
    echo "while [ -e '$PWD/gate/closed' ]; do sleep 0.05; done; echo 2121112222111212" >bots/z-held.sh
    cat >referee.toml <<'END'
[[task]]
game = "takuzu"
entries = ["builtin:reference", "bots/*"]
cases = 6
allow-read = "gate"
time = "3m"
END
}

results() {
    referee report "$1" --json |
        jq -c '[.overall, .comparisons, (.matches[] | [.entry, .case, .verdict, .score, .message])]'
}

# Whether the folder `run` has the results that a command gives on one machine, with the same seed.
equals_one_machine() {
    referee "$@" --run-dir single --seed "$(jq -r .seed run/plan.json)" >/dev/null
    results run >run.json
    results single >single.json
    cmp run.json single.json
    referee replay --verify run
}

exits() {
    local status=0
    "${@:2}" || status=$?
    ((status == $1))
}

has_played() { (($(cat run/shards/*/journal.jsonl 2>/dev/null | wc -l) >= $1)); }
job_of() { sed -n 's/.*submitted Slurm job \([0-9]*\).*/\1/p' "$1" | head -n 1; }

# Starts two tasks in the background, and waits until each has played two matches and is held.
start_held_run() {
    mkdir gate/closed
    referee grade --slurm 2 --jobs 1 --run-dir run "$@" >grade.out 2>grade.err &
    grade=$!
    wait_until has_played 4
}

check_grade_equals_one_machine() {
    referee grade --slurm 3 --run-dir run --json >grade.out 2>grade.err
    grep 'an array of 3 tasks' grade.err
    jq -e '.played == 18 and .reused == 0' grade.out
    equals_one_machine grade
    referee grade --slurm 3 --run-dir run --json 2>again.err | jq -e '.played == 0 and .reused == 18'
    exits 1 grep submitted again.err
    referee grade --slurm 2 --run-dir run --fresh --entry wrong --json | jq -e '.played == 6'
    equals_one_machine grade
}

check_bench_equals_one_machine() {
    cp bots/wrong.sh "it's \$odd.sh"
    local bench=(bench maze builtin:explorer builtin:random "it's \$odd.sh" --cases 8 --size '2x2,3x3' --move-time 1m)
    referee "${bench[@]}" --slurm 2 --run-dir 'run %j'
    mv 'run %j' run
    equals_one_machine "${bench[@]}"
}

check_the_host_that_played_is_recorded() {
    # Where user namespaces allow it, the submitting machine has another name than the node.
    local login=localhost rename=()
    if unshare --user --map-current-user --keep-caps --uts hostname login; then
        login=login
        rename=(unshare --user --map-current-user --keep-caps --uts sh -c 'hostname login && exec "$@"' sh)
    fi
    "${rename[@]}" referee grade --slurm 2 --run-dir run --entry wrong
    "${rename[@]}" referee grade --run-dir run
    [[ $(referee report run --json | jq -r '[.matches[] | .entry + "@" + .host] | unique | join(" ")') == \
        "reference@$login wrong@localhost z-held@$login" ]]
}

check_slurm_args_reach_sbatch_and_progress_is_shown() {
    start_held_run --slurm-args "--time 7 --comment 'two words'"
    [[ $(squeue --noheader --format='%l %k' | sort -u) == '7:00 two words' ]]
    wait_until grep '^4/18 done, 2 failed, about .* left' grade.err
    rmdir gate/closed
    wait "$grade"
    grep '^18/18 done' grade.err
}

# A task that Slurm stops sets aside the results of its last second, so these must be older.
start_held_run_with_settled_results() {
    start_held_run
    sleep 1.1
}

# Slurm signals the held entry before its referee, which may play further matches in between. So
# these checks expect at least four results, and leave it to `equals_one_machine` that each is right.
check_ctrl_c_cancels_the_array_and_keeps_its_results() {
    start_held_run_with_settled_results
    kill -INT "$grade"
    exits 130 wait "$grade"
    grep 'cancelled Slurm job' grade.err
    queue_is_empty
    rmdir gate/closed
    local kept
    kept=$(referee report run --json | jq '.matches | length')
    ((kept >= 4))
    referee grade --slurm 2 --run-dir run --json | jq -e ".reused == $kept and .played == 18 - $kept"
    equals_one_machine grade
}

check_the_work_of_lost_tasks_is_resumed() {
    start_held_run_with_settled_results
    scancel "$(job_of grade.err)_0"
    scancel --full --signal=KILL "$(job_of grade.err)_1"
    wait_until grep 'left unplayed' grade.err
    (($(sed -n 's/.*for the \([0-9]*\) match.*/\1/p' grade.err) <= 14))
    rmdir gate/closed
    wait "$grade"
    equals_one_machine grade
}

check_an_array_outlives_its_killed_submitter() {
    start_held_run
    kill -KILL "$grade"
    exits 2 referee grade --slurm 2 --run-dir run 2>early.err
    grep 'another referee is writing' early.err
    rmdir gate/closed
    wait_until queue_is_empty
    referee grade --slurm 2 --run-dir run --json | jq -e '.played == 0 and .reused == 18'
    equals_one_machine grade
}

check_a_failing_sbatch_gives_its_reason() {
    exits 3 referee grade --slurm 2 --slurm-args '--partition nowhere' 2>partition.err
    grep 'error: sbatch failed: .*invalid partition' partition.err
    sed -i 's/cases = 6/cases = 400/' referee.toml
    exits 3 referee grade --slurm 1002 2>array.err
    grep 'hint: an array holds at most' array.err
}

check_tasks_that_always_fail_give_their_reason() {
    exits 3 referee grade --slurm 1 --run-dir run --slurm-args '--chdir /' 2>grade.err
    grep 'left 18 matches unplayed; see run/slurm' grade.err
    grep 'the newest log ends: error: referee.toml' grade.err
}
