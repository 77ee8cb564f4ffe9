//! Runtimes that collect garbage know the memory and stack limits, however they are started.

use crate::support::{BOARD_ANSWER, Desk, Ran, has_tool};

/// The limits are small, so that little garbage passes them.
fn play(desk: &Desk, program: &str) -> Ran {
    crate::play(desk, &format!("{program} --memory 128MiB --time 1m --transcript match.jsonl"))
}

/// Each program keeps the MiB that its argument says, while it makes garbage.
fn assert_told(desk: &Desk, fitting: &[&str], greedy: &str) {
    for program in fitting {
        play(desk, program).exits(0);
    }
    play(desk, greedy).exits(1).says("memory-limit");
    desk.run("replay --verify match.jsonl").exits(0);
}

#[test]
fn java_keeps_its_garbage_within_the_limit() {
    if has_tool("javac") {
        let desk = Desk::new();
        let source = format!(
            "public class Bot {{ public static void main(String[] words) {{
                int kept = words.length == 0 ? 60 : Integer.parseInt(words[0]);
                long[][] ring = new long[kept * 64][];
                for (int i = 0; i < 4 * ring.length; i++) ring[i % ring.length] = new long[2040];
                ring = null;
                System.out.println(new byte[kept << 20].length > 0 ? \"{BOARD_ANSWER}\" : \"\"); }} }}"
        );
        desk.write("Bot.java", source);
        Ran::of(&mut desk.command_of("javac", "-d own Bot.java")).exits(0);
        desk.write("own/entry.toml", "run = 'true && java Bot'");
        assert_told(&desk, &["Bot.java", "'java -cp own Bot'", "own"], "'Bot.java 200'");
    }
}

#[test]
fn go_keeps_its_garbage_within_the_limit() {
    if has_tool("go") {
        let desk = Desk::new();
        let source = format!(
            "package main\nimport \"os\"\nfunc main() {{
                ring := make([][]byte, 80*16*len(os.Args))
                for i := 0; i < 4*len(ring); i++ {{
                    block := make([]byte, 1<<16)
                    for at := 0; at < len(block); at += 4096 {{ block[at] = 1 }}
                    ring[i%len(ring)] = block
                }}
                os.Stdout.WriteString(\"{BOARD_ANSWER}\") }}"
        );
        desk.write("bot.go", source);
        assert_told(&desk, &["bot.go"], "'bot.go twice thrice'");
    }
}

#[test]
fn node_keeps_its_garbage_within_the_limit() {
    if has_tool("node") {
        let desk = Desk::new();
        let source = format!(
            "#!/usr/bin/env node
            const size = (process.argv[2] ?? 45) * 64, ring = [];
            for (let i = 0; i < 6 * size; i++) ring[i % size] = new Array(2040).fill(0.5);
            console.log('{BOARD_ANSWER}')"
        );
        desk.write("own/bot", source);
        desk.write("own/entry.toml", "run = './bot'");
        assert_told(&desk, &["own/bot", "'node own/bot'", "own"], "'own/bot 200'");
    }
}

#[test]
fn mono_and_pypy_keep_their_garbage_within_the_limit() {
    let desk = Desk::new();
    let csharp = format!(
        "class Bot {{ static void Main() {{ var ring = new int[70 * 256][];
            for (int i = 0; i < 4 * ring.Length; i++) ring[i % ring.Length] = new int[1000];
            System.Console.WriteLine(\"{BOARD_ANSWER}\"); }} }}"
    );
    let python = format!(
        "ring = [0] * 25000\nfor i in range(100000): ring[i % 25000] = [i] * 500\nprint({BOARD_ANSWER})"
    );
    for (tool, name, source, memory) in
        [("mcs", "bot.cs", csharp, 144), ("pypy3", "bot.pypy", python, 220)]
    {
        if has_tool(tool) {
            desk.write(name, source);
            crate::play(&desk, &format!("{name} --memory {memory}MiB --time 1m")).exits(0);
        }
    }
}

#[test]
fn java_and_node_recurse_as_deep_as_the_stack_allows() {
    let desk = Desk::new();
    let node =
        format!("const f = n => n ? f(n - 1) + 1 : 0; f(300000); console.log('{BOARD_ANSWER}')");
    desk.write("deep.js", &node);
    desk.write("own/deep.js", &node);
    desk.write("own/entry.toml", "run = 'true && node deep.js'");
    let java = format!(
        "class Deep {{ static int f(int n) {{ return n > 0 ? f(n - 1) + 1 : 0; }}
        public static void main(String[] a) {{ f(5000000); System.out.println(\"{BOARD_ANSWER}\"); }} }}"
    );
    desk.write("Deep.java", java);
    for (tool, program) in [("node", "deep.js"), ("node", "own"), ("javac", "Deep.java")] {
        if has_tool(tool) {
            crate::play(&desk, program).exits(1).says("crashed");
            crate::play(&desk, &format!("{program} --stack 600MiB --memory 1GiB --time 1m"))
                .exits(0);
        }
    }
}
