/* Lays the functions that every move calls side by side in the release binary.

   Each move switches processes, and a processor without PCID then forgets its page translations. So
   every page of code that a move touches costs time anew, which for scattered functions is a tenth of
   the move. The names come from `perf report --no-demangle` on the speed benchmark, and one that no
   longer matches does no harm. A number is the length of the name after it, and 17h starts a hash.

   For the same reason, what these functions call only now and then is marked `#[cold]` or
   `#[inline(never)]`. Inlined, it would spread them over more pages. */
SECTIONS {
  .text.moves : ALIGN(4096) {
    /* Light-cycles and the maze. */
    *(.text.*4Race9end_round17h* .text.*4Race4tell17h* .text.*..Race$*7receive17h* .text.*..Race$*4turn17h*)
    *(.text.*..OneSeat$*7receive17h* .text.*..OneSeat$*4turn17h* .text.*11SeatedState12next_picture17h*)
    *(.text.*..Walk$*7receive17h* .text.*8Protocol5reply17h* .text.*5Sight4draw17h*)
    *(.text.*9Direction5parse17h* .text.*6Walker4walk17h*)
    *(.text.*..Guarded$*7receive17h* .text.*..Guarded$*4turn17h* .text.*..Guarded$*12next_picture17h*)

    /* The turns of any game. */
    *(.text.*16Arbiter$*7receive17h* .text.*16Arbiter$*7advance17h* .text.*9LiveMatch10play_turns17h*)
    *(.text.*9LiveMatch12pass_on_sent17h* .text.*4Seat9next_line17h*)

    /* The pipes, the clock and the transcript. */
    *(.text.*12wait_for_any17h* .text.*7Process4send17h* .text.*5Inlet4send17h* .text.*6Outlet4fill17h*)
    *(.text.*13may_have_rung17h* .text.*10memchr_raw9find_avx217h* .text.*4avx26memchr3One8find_raw* .text.*4avx26memchr3One13find_raw_avx2*)
    *(.text.*7Process12time_of_move17h* .text.*5Watch10quick_move17h* .text.*10begin_move17h* .text.*18begin_move_at_once17h*)
    *(.text.*7Instant3now* .text.*7Instant7elapsed* .text.*8Timespec3now* .text.*8Timespec12sub_timespec* .text.*7Instant*3Sub3sub*)
    *libc.a:clock_gettime.o(.text)
    *(.text.*6Writer4sent17h* .text.*6Writer8received17h* .text.*5quick10push_bytes17h* .text.*6Writer11push_number17h*)
    *libc.a:memset-avx2-unaligned-erms.o(.text*)
    *libc.a:memmove-avx-unaligned-erms.o(.text*)

    /* The relay of an interactive judge. */
    *(.text.*6Wiring4step17h* .text.*6Wiring12exchange_all17h* .text.*6Wiring13pass_to_judge17h* .text.*6Wiring9note_wait17h*)
    *(.text.*4Link10take_input17h* .text.*4Link11take_output17h* .text.*11OutputCount10next_piece17h* .text.*4Move7measure17h*)
    *(.text.*14charge_by_turn17h* .text.*5Relay4pass17h* .text.*5Relay9note_sent17h* .text.*5Relay12note_written17h*)
    *(.text.*7Account11give_output17h* .text.*6Wiring9carry_out17h* .text.*6Wiring13carry_out_all17h* .text.*11interactive5relay17h*)

    /* A seats judge. */
    *(.text.*12RunningJudge7consult17h* .text.*15waited_for_turn17h* .text.*5Clock5spent17h* .text.*5seats10next_piece17h*)
    *(.text.*5seats7command17h* .text.*..SeatsWire$*7receive17h* .text.*9SeatsWire4hear17h*)
  }
} INSERT BEFORE .text;

/* The same for the variables that every move reads. Before .data, GNU ld would make them read-only. */
SECTIONS {
  .data.moves : { *(.bss.*8doorbell5RINGS* .data.*9MAX_LEVEL* .data.*10memchr_raw2FN*) }
} INSERT AFTER .data;
