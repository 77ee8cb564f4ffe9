//! The JSON Schema of `referee.toml`, made from the same tables that the reader uses.

use serde_json::{Map, Value, json};

use super::keys::{self, Form};
use crate::contest::TASK_SETTINGS;
use crate::game::{Games, Kind, Rule, Scope, Verdict};
use crate::program::settings::{SETTINGS, Shape};

pub(crate) fn schema_text(games: &Games) -> String {
    format!("{:#}\n", schema(games))
}

fn schema(games: &Games) -> Value {
    let settings = settings(games);
    let object = |tables: &[&[(&str, Form, &str)]], more: &Map<String, Value>| {
        let keys = tables.iter().flat_map(|keys| keys.iter());
        let own = keys
            .map(|&(name, form, help)| (name.to_owned(), described(of_form(form, games), help)));
        let shared = more.keys().map(|name| {
            (name.clone(), json!({ "$ref": format!("#/definitions/settings/properties/{name}") }))
        });
        json!({ "type": "object", "additionalProperties": false, "properties": own.chain(shared).collect::<Map<_, _>>() })
    };
    let of_task = Vec::from_iter(TASK_SETTINGS.iter().map(|one| (one.name, one.form, one.help)));
    let mut task = object(&[keys::TASK, &of_task], &settings);
    task["anyOf"] = json!([{ "required": ["game"] }, { "required": ["package"] }]);
    let mut group = object(&[keys::GROUP], &Map::new());
    group["required"] = json!(["name", "case-files", "points"]);
    let contest = object(&[keys::CONTEST], &Map::new());
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "referee.toml",
        "type": "object",
        "additionalProperties": false,
        "properties": contest["properties"],
        "definitions": {
            "task": task,
            "group": group,
            "entry": object(&[keys::ENTRY, keys::GOLF], &settings),
            "language": object(&[keys::LANGUAGE, keys::GOLF], &Map::new()),
            "event": object(&[keys::EVENT], &Map::new()),
            "roster-columns": object(&[keys::ROSTER_COLUMNS], &Map::new()),
            "settings": { "type": "object", "additionalProperties": false, "properties": settings },
        },
    })
}

fn described(mut schema: Value, help: &str) -> Value {
    schema["description"] = help.into();
    schema
}

fn texts() -> Value {
    json!({ "type": ["array", "string"], "items": { "type": "string" } })
}

fn named_values() -> Value {
    json!({ "type": "object", "additionalProperties": { "type": ["string", "number", "boolean"] } })
}

fn variables() -> Value {
    json!({ "anyOf": [named_values(), texts()] })
}

fn of_form(form: Form, games: &Games) -> Value {
    let definition = |name: &str| json!({ "$ref": format!("#/definitions/{name}") });
    match form {
        Form::Text => json!({ "type": "string" }),
        Form::Texts => texts(),
        Form::Variables => variables(),
        Form::Params => named_values(),
        Form::Seed => json!({ "type": ["string", "integer"] }),
        Form::Switch => json!({ "type": "boolean" }),
        Form::Count => json!({ "type": "integer", "minimum": 0 }),
        Form::Number => json!({ "type": "number", "minimum": 0 }),
        Form::Choice(words) => json!({ "enum": words }),
        Form::Game => json!({ "enum": games.iter().map(|game| game.name()).collect::<Vec<_>>() }),
        Form::Verdict => json!({ "enum": Verdict::names() }),
        Form::Settings => json!({ "allOf": [definition("settings")] }),
        Form::RosterColumns => json!({ "allOf": [definition("roster-columns")] }),
        Form::Event => json!({ "allOf": [definition("event")] }),
        Form::Tasks => json!({ "type": "array", "items": definition("task") }),
        Form::Groups => json!({ "type": "array", "items": definition("group") }),
        Form::Entries => json!({ "type": "object", "additionalProperties": definition("entry") }),
        Form::Languages => {
            json!({ "type": "object", "additionalProperties": definition("language") })
        }
    }
}

/// Every limit, and every rule of any game. Games that share a name each add their own form.
fn settings(games: &Games) -> Map<String, Value> {
    let mut all = Map::new();
    for setting in SETTINGS {
        let schema = match setting.shape {
            Shape::Duration | Shape::Size => {
                json!({ "type": "string", "pattern": "^[0-9].*[A-Za-z]$" })
            }
            Shape::Count => json!({ "type": "integer", "minimum": 0 }),
            Shape::Switch => json!({ "type": "boolean" }),
            Shape::Choice(words) => json!({ "enum": words }),
            Shape::Paths => texts(),
            Shape::Variables => variables(),
        };
        all.insert(setting.name.to_owned(), described(schema, setting.help));
    }
    for rule in games.iter().flat_map(|game| game.rules()).filter(|rule| rule.scope != Scope::Solve)
    {
        let schema =
            all.entry(rule.name).or_insert_with(|| described(json!({ "anyOf": [] }), rule.help));
        if schema.get("anyOf").is_none() {
            *schema = json!({ "anyOf": [schema.take()] });
        }
        if let Some(forms) = schema["anyOf"].as_array_mut() {
            let new: Vec<Value> =
                forms_of(&rule).into_iter().filter(|form| !forms.contains(form)).collect();
            forms.extend(new);
        }
    }
    all
}

/// One value, or several to be mixed, as a list or with commas.
fn forms_of(rule: &Rule) -> [Value; 3] {
    let one = match &rule.kind {
        Kind::Switch => json!({ "type": "boolean" }),
        Kind::Integer(range) => {
            json!({ "type": "integer", "minimum": range.start(), "maximum": (*range.end()).min(1 << 53) })
        }
        Kind::Choice(words) => json!({ "enum": words }),
        Kind::Text { .. } => json!({ "type": ["string", "number"] }),
    };
    [
        one.clone(),
        json!({ "type": "array", "items": one }),
        json!({ "type": "string", "pattern": "," }),
    ]
}
