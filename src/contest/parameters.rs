//! `--param`, which enters a program once for each value of a variable.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::EntryDescription;
use crate::game::InputError;

/// Every pair of entries is compared, so many more would take for ever.
const MOST_COMBINATIONS: usize = 1000;

/// A variable and the values to try, from `NAME=A,B`.
#[derive(Debug, Clone)]
pub(crate) struct Parameter {
    name: String,
    values: Vec<String>,
}

impl FromStr for Parameter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').ok_or("use NAME=A,B")?;
        let values: Vec<String> = values.split(',').map(|value| value.trim().to_owned()).collect();
        if values.iter().any(String::is_empty) {
            return Err("a value is empty".to_owned());
        } else if BTreeSet::from_iter(&values).len() < values.len() {
            return Err("a value is given twice".to_owned());
        } else if let Some((low, high)) = values.iter().find_map(|value| as_range(value)) {
            return Err(format!("a range is not read; list each value, as {name}={low},{high}"));
        }
        Ok(Self { name: name.to_owned(), values })
    }
}

/// The ends of `0.1..0.3`, which a program would get as one value that it cannot read.
fn as_range(value: &str) -> Option<(&str, &str)> {
    let (low, rest) = value.split_once("..")?;
    let high = rest.trim_start_matches(['.', '=']).split("..").next()?.split(':').next()?;
    [low, high].iter().all(|end| end.trim().parse::<f64>().is_ok()).then_some((low, high))
}

/// Each program once for each combination of the parameters' values, as `solver[HEAT=5]`.
pub(super) fn with_parameters(
    programs: Vec<EntryDescription>,
    parameters: &[Parameter],
) -> Result<Vec<EntryDescription>, InputError> {
    if parameters.is_empty() {
        return Ok(programs);
    }
    let combinations = combinations(parameters)?;
    let entries = programs.iter().flat_map(|program| {
        combinations.iter().map(move |variables| EntryDescription {
            name: format!("{}[{}]", program.name, variables.join(",")),
            variables: [&program.variables[..], variables].concat(),
            ..program.clone()
        })
    });
    Ok(entries.collect())
}

/// Each way to give every parameter one value, as `NAME=VALUE`. The last one varies fastest.
fn combinations(parameters: &[Parameter]) -> Result<Vec<Vec<String>>, InputError> {
    let (mut combinations, mut names) = (vec![Vec::new()], BTreeSet::new());
    for Parameter { name, values } in parameters {
        if !names.insert(name) {
            return Err(InputError::new(format!(
                "--param {name} is given twice; list its values as {name}=A,B"
            )));
        } else if combinations.len() * values.len() > MOST_COMBINATIONS {
            return Err(InputError::new(format!(
                "--param makes over {MOST_COMBINATIONS} combinations"
            )));
        }
        let longer = combinations.iter().flat_map(|start: &Vec<String>| {
            values.iter().map(move |value| [&start[..], &[format!("{name}={value}")]].concat())
        });
        combinations = longer.collect();
    }
    Ok(combinations)
}
