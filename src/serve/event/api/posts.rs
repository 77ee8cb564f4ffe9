//! New submissions and clarifications. The pages post here too.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, Multipart, Path, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::Value;

use super::check_contest;
use super::objects::{clarification, named_language, submission};
use crate::event::{Moment, NewMessage, Refusal, Upload};
use crate::program::archive::archive_stem;
use crate::run::event::Handing;
use crate::serve::event::Event;
use crate::serve::event::downloads::ZIP;
use crate::serve::event::parties::{Party, blocking};
use crate::serve::event::reply::{Failure, json, parse_json, read_body, read_json};
use crate::serve::event::view::View;
use crate::text::quote;

/// What a body may have besides its files: the other fields, and each file's headers.
const OVERHEAD: usize = 512 << 10;
/// An archive that holds no program has been unpacked into the cache by the time that is known, and no
/// quota counts it. So an entrant may send only this many.
const MOST_REFUSED_ARCHIVES: usize = 30;
const UPLOAD_TIME: Duration = Duration::from_secs(120);
/// How much of a body that is too large is read and dropped. Many clients read no answer until they have
/// sent everything.
const MOST_DRAINED: usize = 128 << 20;

/// A submission as the standard has it. The form's fields fill in the same.
#[derive(Default, Deserialize)]
struct Posted {
    id: Option<Value>,
    problem_id: Option<String>,
    language_id: Option<String>,
    team_id: Option<String>,
    time: Option<String>,
    entry_point: Option<String>,
    #[serde(default)]
    files: Vec<PostedFile>,
}

#[derive(Deserialize)]
struct PostedFile {
    data: String,
    mime: Option<String>,
}

#[derive(Deserialize)]
struct PostedMessage {
    id: Option<Value>,
    time: Option<Value>,
    text: String,
    problem_id: Option<String>,
    reply_to_id: Option<String>,
    from_team_id: Option<String>,
    to_team_ids: Option<Vec<String>>,
    /// Earlier versions of the standard had this in place of the list.
    to_team_id: Option<String>,
    to_group_ids: Option<Vec<String>>,
}

pub(super) async fn post(
    State(event): State<Arc<Event>>,
    Path((contest, kind)): Path<(String, String)>,
    view: View,
    request: Request,
) -> Result<Response, Failure> {
    check_contest(&view, &contest)?;
    let object = match &*kind {
        "submissions" | "clarifications" if view.party == Party::Strangers => {
            Err(Failure::unknown_party())
        }
        "submissions" => submit(&event, view, request).await,
        "clarifications" => clarify(&event, view, request.into_body()).await,
        _ => Err(Failure::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "only submissions and clarifications can be posted",
        )),
    }?;
    let place = format!(
        "{}api/contests/{contest}/{kind}/{}",
        event.gate.base(),
        object["id"].as_str().unwrap_or_default()
    );
    Ok((StatusCode::CREATED, [(header::LOCATION, place)], json(&object)?).into_response())
}

async fn submit(event: &Arc<Event>, view: View, request: Request) -> Result<Value, Failure> {
    let door = event.parties.share(view.party).door.clone().lock_owned().await;
    let (rules, (parts, body)) = (&view.setup.rules, request.into_parts());
    let kind = parts.headers.get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let is_form = kind.is_some_and(|kind| kind.to_lowercase().starts_with("multipart/"));
    let most =
        OVERHEAD + if is_form { rules.max_size } else { rules.max_size.div_ceil(3) * 4 } as usize;
    let declared = body.size_hint().exact().map_or(most, |length| length as usize);
    if declared > most {
        if !parts.headers.contains_key(header::EXPECT) && declared <= MOST_DRAINED {
            let _ = tokio::time::timeout(
                UPLOAD_TIME,
                body.into_data_stream().take_while(|part| std::future::ready(part.is_ok())).count(),
            )
            .await;
        }
        return Err(rules.too_large().into());
    }
    let room = event.parties.room_to_receive(2 * declared).await;
    let bytes = read_body(body, most, UPLOAD_TIME, || rules.too_large().into()).await?;
    // A submission has arrived with its last byte. Otherwise one could be begun before the end and sent later.
    let view = View::of(event, view.party)?;
    let (posted, upload) = match is_form {
        true => read_form(Request::from_parts(parts, bytes.into())).await?,
        false => read_standard(&bytes)?,
    };
    let (event, handing) = (event.clone(), handing(&view, posted, upload)?);
    blocking(move || {
        let (mut refused_archives, _room) = (door, room);
        let has_archive = handing.upload.files().any(|(name, _)| archive_stem(name).is_some());
        if has_archive && !view.is_host() && *refused_archives >= MOST_REFUSED_ARCHIVES {
            return Err(Failure::forbidden(
                "too many of your archives held no program; send the files themselves",
            ));
        }
        let received = view.setup.contest.receive(&handing, &event.intake.database, &event.folder);
        *refused_archives +=
            usize::from(has_archive && matches!(received, Err(Refusal::Invalid(_))));
        let id = received?;
        event.note_failure(None);
        let view = View::of(&event, view.party)?;
        Ok(submission(
            &view,
            view.records.submission(id).ok_or_else(Failure::not_found)?,
            view.start(),
        ))
    })
    .await
}

/// The form that DOMjudge's client sends.
async fn read_form(request: Request) -> Result<(Posted, Upload), Failure> {
    let unreadable = |words: String| Failure::invalid(format!("the form cannot be read: {words}"));
    let mut form = Multipart::from_request(request, &())
        .await
        .map_err(|error| unreadable(error.body_text()))?;
    let (mut posted, mut upload) = (Posted::default(), Upload::default());
    while let Some(field) =
        form.next_field().await.map_err(|error| unreadable(error.body_text()))?
    {
        let (name, file) =
            (field.name().unwrap_or_default().to_owned(), field.file_name().map(str::to_owned));
        let bytes = field.bytes().await.map_err(|error| unreadable(error.body_text()))?;
        let text =
            || Some(String::from_utf8_lossy(&bytes).into_owned()).filter(|text| !text.is_empty());
        match &*name {
            "code[]" | "code" => {
                let file = file.ok_or_else(|| {
                    Failure::invalid("code[] must be a file with a name, as in -F 'code[]=@bot.py'")
                })?;
                upload.add(&file, bytes.into())?
            }
            "problem" | "problem_id" => posted.problem_id = text(),
            "language" | "language_id" => posted.language_id = text(),
            "entry_point" => posted.entry_point = text(),
            "team_id" => posted.team_id = text(),
            "time" => posted.time = text(),
            _ => {}
        }
    }
    Ok((posted, upload))
}

fn read_standard(bytes: &Bytes) -> Result<(Posted, Upload), Failure> {
    let (mut posted, mut upload) = (parse_json::<Posted>(bytes)?, Upload::default());
    match &std::mem::take(&mut posted.files)[..] {
        [file] if file.mime.as_ref().is_none_or(|kind| kind == ZIP) => {
            let archive = BASE64_STANDARD.decode(file.data.replace(['\r', '\n'], ""));
            upload.add(
                "submission.zip",
                archive.map_err(|_| Failure::invalid("the file's data is not base64"))?,
            )?
        }
        _ => return Err(Failure::invalid("files must be one zip archive")),
    }
    Ok((posted, upload))
}

fn team(view: &View, id: &str) -> Result<usize, Failure> {
    view.records
        .entrant_with_username(id)
        .ok_or_else(|| Failure::invalid(format!("there is no team {}", quote(id))))
}

fn handing(view: &View, posted: Posted, upload: Upload) -> Result<Handing, Failure> {
    let named = posted.team_id.map(|id| team(view, &id)).transpose()?;
    let entrant = match (view.party.entrant(), named) {
        _ if posted.id.is_some() => {
            return Err(Failure::invalid("the server gives a submission its id"));
        }
        (Some(own), other) if other.is_some_and(|other| other != own) || posted.time.is_some() => {
            return Err(Failure::forbidden(
                "only the host can submit for another team, or set a time",
            ));
        }
        (own, other) => {
            own.or(other).ok_or_else(|| Failure::invalid("the host must give a team_id"))?
        }
    };
    let time =
        posted.time.map(|time| time.parse::<Moment>()).transpose().map_err(Failure::invalid)?;
    let task =
        posted.problem_id.ok_or_else(|| Failure::invalid("the submission names no problem"))?;
    Ok(Handing {
        entrant,
        task: view
            .setup
            .task_called(&task)
            .map_or(task, |known| view.setup.contest.tasks[known].name.clone()),
        upload,
        language: named_language(posted.language_id),
        entry_point: posted.entry_point.filter(|name| !name.is_empty()),
        time: time.unwrap_or(view.now),
        is_by_host: view.is_host(),
    })
}

async fn clarify(event: &Arc<Event>, view: View, body: Body) -> Result<Value, Failure> {
    let posted: PostedMessage = read_json(body).await?;
    let recipients =
        Vec::from_iter(posted.to_team_ids.into_iter().flatten().chain(posted.to_team_id));
    let (sender, named_sender) =
        (view.party.entrant(), posted.from_team_id.map(|id| team(&view, &id)).transpose()?);
    if posted.id.is_some() || posted.time.is_some() {
        return Err(Failure::invalid("the server gives a clarification its id and its time"));
    } else if named_sender.is_some_and(|named| Some(named) != sender)
        || sender.is_some() && !recipients.is_empty()
    {
        return Err(Failure::forbidden(
            "a team can only write to the host, and only in its own name",
        ));
    } else if recipients.len() > 1 || posted.to_group_ids.is_some_and(|groups| !groups.is_empty()) {
        return Err(Failure::invalid("a clarification goes to one team, or to all"));
    }
    let question = posted.reply_to_id.map(|id| {
        view.messages()
            .find(|one| one.id.to_string() == id)
            .ok_or_else(|| Failure::invalid("there is no such clarification"))
    });
    let question = question.transpose()?;
    let task = posted.problem_id.map(|id| {
        let task = view.setup.task_called(&id).filter(|_| view.sees_tasks());
        task.map(|task| view.setup.contest.tasks[task].name.clone())
            .ok_or_else(|| Failure::invalid("there is no such problem"))
    });
    let message = NewMessage {
        sender,
        recipient: recipients.first().map(|id| team(&view, id)).transpose()?,
        reply_to: question.map(|question| question.id),
        task: task.transpose()?.or(question.and_then(|question| question.task.clone())),
        text: posted.text,
    };
    let own = event.clone();
    let store = move || {
        let id = own.intake.database.post(&message)?;
        let view = View::of(&own, view.party)?;
        Ok(clarification(
            &view,
            view.records.message(id).ok_or_else(Failure::not_found)?,
            view.start(),
        ))
    };
    blocking(store).await
}
