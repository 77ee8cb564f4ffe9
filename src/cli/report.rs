use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Command};

use super::flags::{self, Arguments};
use super::output::{self, notice};
use super::{CommandResult, Context, Status, Subcommand, run_flags};
use crate::Error;
use crate::process::keep_new_files_private;
use crate::report::{Audience, Format, Gradebook, View, file_stems, write_sources};
use crate::run::{Filter, Run};
use crate::text::{InputError, plural};

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "report",
    define,
    run,
    examples: &[
        "report runs/referee --verdict time-limit",
        "report runs/referee --public --output results.html",
        "report runs/referee --per-entry feedback",
        "report runs/referee --format gradebook --output marks.csv",
    ],
};

fn define(command: Command, _: &Context) -> Command {
    let help =
        "The form [default: by the extension of --output, else table, or markdown for --per-entry]";
    let command = command.about("Report on a run, without playing anything").args([
        flags::operand("RUN", "The run's folder").required(true),
        flags::option("format", "FORMAT", help).value_parser(Format::ALL.map(|(_, name, _)| name)),
        flags::switch("json", "The same as --format json").conflicts_with("format"),
        flags::path("output", "FILE", "Write to this file").short('o'),
        flags::switch(
            "public",
            "Leave out the seed and, for hidden cases, all but verdict, score and time",
        )
        .conflicts_with("history"),
        flags::switch("anonymous", "Like --public, with aliases; --per-entry tells each theirs")
            .conflicts_with("history"),
        flags::path("sources", "DIR", "Write each entrant's sources here, for JPlag or Dolos")
            .conflicts_with_all(["format", "json", "output", "per-entry", "history"]),
        flags::switch("history", "List every version of each program, scored together")
            .conflicts_with("per-entry"),
        flags::path(
            "outputs",
            "DIR",
            "Write what each program answered on each case into this folder",
        )
        .conflicts_with_all([
            "per-entry",
            "history",
            "output",
            "format",
            "json",
            "sources",
        ]),
        flags::path("per-entry", "DIR", "Write each entrant's own feedback into this folder")
            .conflicts_with("output"),
        flags::switch("show-hidden", "Let each entrant's feedback quote the hidden cases too")
            .requires("per-entry"),
    ]);
    run_flags::with_filter_flags(command)
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let mut run = Run::open(arguments.path("RUN").unwrap_or(Path::new("")))?;
    let (folder, is_anonymous) = (arguments.path("per-entry"), arguments.get_flag("anonymous"));
    let audience = audience(arguments);
    if audience != Audience::Public || arguments.contains_id("sources") {
        keep_new_files_private();
    }
    run.damage().into_iter().for_each(notice);
    let mut filter = run_flags::filter(arguments)?;
    // A file of feedback goes to its entrant, and so has the real name.
    let names = run.plan.tasks.iter().flat_map(|task| &task.entries).map(|one| one.name.clone());
    let real_names = BTreeSet::from_iter(names);
    match folder {
        Some(_) if is_anonymous => run.rename_entrants()?,
        None if is_anonymous => run.anonymize()?,
        _ => {}
    }
    if folder.is_some() {
        filter.entries.iter_mut().for_each(|name| *name = run.published_name(name).to_owned());
    }
    let shows_history = arguments.get_flag("history");
    // The history has programs that the plan no longer has.
    let is_former =
        |name: &String| shows_history && run.plan.history.iter().any(|old| old.name == *name);
    let entries = filter.entries.iter().filter(|name| !is_former(name)).cloned().collect();
    Filter { entries, ..filter.clone() }.check(&run.plan)?;
    let mut view = View::of(&run, filter, audience)?;
    view.shows_history = shows_history;
    if let Some(folder) = arguments.path("sources") {
        output::refuse_filled_folder(folder, "--sources")?;
        run.refuse_own_file(folder)?;
        let count = plural(write_sources(&view, folder)?, "entrant");
        notice(format!("wrote the sources of {count} into {}", folder.display()));
        return Ok(Status::Done);
    }
    if let Some(folder) = arguments.path("outputs") {
        let (written, lacking) = crate::report::write_outputs(&view, folder)?;
        let lacking = (lacking > 0)
            .then(|| format!("; {} had no transcript to show", plural(lacking, "match")));
        notice(format!(
            "wrote {} into {}{}",
            plural(written, "file"),
            folder.display(),
            lacking.unwrap_or_default()
        ));
        return Ok(Status::Done);
    }
    let file = arguments.path("output").filter(|file| *file != Path::new("-"));
    let named = arguments.text("format").or(arguments.get_flag("json").then_some("json"));
    let named = named.or(folder.map(|_| "markdown"));
    let fits = |&&(_, name, extension): &&(Format, &str, &str)| match named {
        Some(named) => named == name,
        None => file.and_then(Path::extension).is_some_and(|found| found == extension),
    };
    let &(format, _, extension) = Format::ALL.iter().find(fits).unwrap_or(&Format::ALL[0]);
    if shows_history && !matches!(format, Format::Table | Format::Markdown | Format::Json) {
        return Err(
            crate::game::InputError::new("--history comes as a table, markdown or json").into()
        );
    }
    if format == Format::Gradebook {
        let refuse = |cause: &str| Err(InputError::new(cause).into());
        match Gradebook::of(&view) {
            _ if audience != Audience::Host => {
                return refuse(
                    "a gradebook is the whole roster, so it is not --public, --per-entry or --anonymous",
                );
            }
            Some(book) => book.notices.into_iter().for_each(notice),
            None => {
                return refuse(
                    "a gradebook needs a roster; name one in the contest, and grade again",
                );
            }
        }
    }
    let save = |path: &Path, view: &View<'_>| -> Result<(), Error> {
        run.refuse_own_file(path)?;
        output::save(path, |file| match format {
            Format::Table => {
                let mut plain = anstream::StripStream::new(Vec::new());
                format.write(&mut plain, view, &context.games)?;
                file.write_all(&plain.into_inner())
            }
            _ => format.write(file, view, &context.games),
        })
    };
    if let Some(folder) = folder {
        let shown = BTreeSet::from_iter(view.overall().map(|entrant| &*entrant.entry));
        let entrants = real_names.iter().filter(|name| shown.contains(run.published_name(name)));
        let mut written = BTreeSet::new();
        for (name, stem) in file_stems(entrants.map(String::as_str)) {
            let path = folder.join(format!("{stem}.{extension}"));
            save(&path, &view.for_entrant(run.published_name(name)))?;
            written.insert(path);
        }
        let caution = if audience.sees_hidden() { "; they can quote hidden cases" } else { "" };
        notice(format!(
            "wrote {} into {}{caution}",
            plural(written.len(), "file"),
            folder.display()
        ));
        if !audience.sees_hidden() {
            notice_older_files(folder, &written);
        }
    } else if let Some(file) = file {
        save(file, &view)?;
    } else if format == Format::Table {
        format.write(&mut output::coloured_stdout(), &view, &context.games)?;
    } else {
        let mut stdout = output::stdout();
        format.write(&mut stdout, &view, &context.games).and_then(|()| stdout.flush())?;
    }
    Ok(Status::Done)
}

fn audience(arguments: &ArgMatches) -> Audience {
    let is_public = arguments.get_flag("public") || arguments.get_flag("anonymous");
    let shows_hidden = arguments.get_flag("show-hidden");
    if shows_hidden && is_public {
        notice("--public and --anonymous outrank --show-hidden, so the hidden cases stay out");
    }
    match arguments.contains_id("per-entry") {
        true => Audience::Entrant { sees_hidden: shows_hidden && !is_public },
        false if is_public => Audience::Public,
        false => Audience::Host,
    }
}

/// They may be of a report that was not public.
fn notice_older_files(folder: &Path, written: &BTreeSet<PathBuf>) {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
    let older: BTreeSet<_> = files.filter(|path| !written.contains(path)).collect();
    if let Some(first) = older.first() {
        notice(format!(
            "it also holds {} from before, such as {}; check them before you publish it",
            plural(older.len(), "file"),
            first.display()
        ));
    }
}
