//! The files that entrants take home.

use std::collections::HashSet;
use std::io::{self, Cursor, Write};
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Event;
use super::pages::TaskQuery;
use super::reply::Failure;
use super::setup::{self, Setup};
use super::view::View;
use crate::contest::Kit;
use crate::event::identifier;
use crate::process::Interrupt;
use crate::report::html::event::Statement;

pub(super) const ZIP: &str = "application/zip";

/// `name` must be plain ASCII without quotes.
pub(super) fn attachment(name: &str, kind: &str, bytes: Bytes) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    ([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, &disposition)], bytes)
        .into_response()
}

/// Each file comes with its name, and whether it is a program.
pub(super) fn zip(
    files: impl Iterator<Item = io::Result<(String, Vec<u8>, bool)>>,
) -> Result<Vec<u8>, Failure> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for file in files {
        let (name, contents, is_executable) = file?;
        let options = SimpleFileOptions::default().unix_permissions(if is_executable {
            0o755
        } else {
            0o644
        });
        zip.start_file(name, options).map_err(io::Error::from)?;
        zip.write_all(&contents)?;
    }
    Ok(zip.finish().map_err(io::Error::from)?.into_inner())
}

fn stem(view: &View, task: usize) -> String {
    identifier(&view.setup.contest.tasks[task].name, "task")
}

pub(super) async fn statement(
    State(event): State<Arc<Event>>,
    Query(query): Query<TaskQuery>,
    view: View,
) -> Result<Response, Failure> {
    let task = view.task(&query.task)?;
    let path = view.setup.contest.tasks[task].presentation.statement.clone();
    let path = path.filter(|path| Statement::is_document(path)).ok_or_else(Failure::not_found)?;
    let name = format!("{}.pdf", stem(&view, task));
    Ok(attachment(
        &name,
        "application/pdf",
        event.costly_bytes(view, |_, _| Ok(std::fs::read(path)?)).await?,
    ))
}

pub(super) async fn samples(
    State(event): State<Arc<Event>>,
    Query(query): Query<TaskQuery>,
    view: View,
) -> Result<Response, Failure> {
    let task = view.task(&query.task)?;
    let name = format!("{}-samples.zip", stem(&view, task));
    let bytes = event.costly_bytes(view, move |_, view| {
        let (mut files, mut taken) = (Vec::new(), HashSet::new());
        for (sample, number) in setup::samples(&view.setup.contest.tasks[task]).zip(1..) {
            for path in sample.paths() {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                files.push((
                    if taken.insert(name.clone()) { name } else { format!("{number}/{name}") },
                    path,
                ));
            }
        }
        zip(files.into_iter().map(|(name, path)| Ok((name, std::fs::read(path)?, false))))
    });
    Ok(attachment(&name, ZIP, bytes.await?))
}

pub(super) async fn starter(
    Query(query): Query<TaskQuery>,
    view: View,
) -> Result<Response, Failure> {
    let task = view.task(&query.task)?;
    let (extension, source) =
        view.setup.contest.tasks[task].game.starter().ok_or_else(Failure::not_found)?;
    Ok(attachment(
        &format!("{}.{extension}", stem(&view, task)),
        "text/plain; charset=utf-8",
        source.into(),
    ))
}

/// The kit is made once for each reading of the contest, when it is first asked for.
pub(super) async fn kit(State(event): State<Arc<Event>>, view: View) -> Result<Response, Failure> {
    view.require_materials()?;
    let setup = view.setup.clone();
    if !setup.rules.offers_kit {
        return Err(Failure::not_found());
    } else if setup.is_any_time_unknown() {
        return Err(Failure::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the time limits are being measured; try again soon",
        ));
    }
    let make = async || {
        let own = event.clone();
        event.parties.work(view.party, move || make_kit(&own, &view.setup)).await.map(Bytes::from)
    };
    Ok(attachment(
        &format!("{}-kit.zip", setup.id),
        ZIP,
        setup.kit.get_or_try_init(make).await?.clone(),
    ))
}

fn make_kit(event: &Event, setup: &Setup) -> Result<Vec<u8>, Failure> {
    let kit = Kit::of(
        &event.grade.location().file(),
        &event.games,
        &Interrupt::default(),
        |mut contest| {
            for task in &mut contest.tasks {
                task.measured_time =
                    setup.task_called(&task.name).and_then(|known| setup.measured_time(known));
            }
            Ok(contest)
        },
    );
    let kit = kit.map_err(|error| io::Error::other(format!("there is no kit: {error}")))?;
    zip(kit.files.iter().map(|(name, file)| {
        file.contents().map(|(contents, is_executable)| {
            (format!("{}-kit/{}", setup.id, name.display()), contents, is_executable)
        })
    }))
}
