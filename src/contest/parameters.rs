//! `--param`, which enters a program once for each value of a variable.

use std::collections::BTreeSet;
use std::str::FromStr;

use crate::game::InputError;

/// Every pair of entries is compared, so many more would take for ever.
const MOST_COMBINATIONS: usize = 1000;

/// A variable and the values to try, from `NAME=A,B`.
#[derive(Debug, Clone)]
pub(crate) struct Parameter {
    name: String,
    values: Vec<String>,
}

impl Parameter {
    pub(crate) fn is_fixed(&self) -> bool {
        self.values.len() == 1
    }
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
        }
        Ok(Self { name: name.to_owned(), values })
    }
}

/// Each way to give every parameter one value, as `NAME=VALUE`. The last one varies fastest.
pub(super) fn combinations(parameters: &[Parameter]) -> Result<Vec<Vec<String>>, InputError> {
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
