//! YAML, by a port of libyaml. Most readers descend from it, and take indentation that the standard forbids.

use std::collections::BTreeSet;

use libyaml_safer::{Error, EventData, Mark, Parser};

use crate::Fault;

/// The parser's time grows with the square of the depth of brackets.
const MOST_DEPTH: usize = 200;

pub fn parse(text: &str) -> Result<(), Fault> {
    if is_template(text) || is_too_deep(text) {
        return Ok(());
    }
    let (mut parser, mut anchors) = (Parser::new(), BTreeSet::new());
    parser.set_input(text.as_bytes());
    for event in parser {
        let event = event.map_err(fault)?;
        match event.data {
            EventData::Scalar { anchor, .. }
            | EventData::SequenceStart { anchor, .. }
            | EventData::MappingStart { anchor, .. } => anchors.extend(anchor),
            EventData::Alias { anchor } if !anchors.contains(&anchor) => {
                return Err(Fault::on(line(Some(event.start_mark)), format!("no anchor &{anchor} comes before this")));
            }
            _ => {}
        }
    }
    Ok(())
}

fn fault(error: Error) -> Fault {
    let context = error.context().map(|context| format!(" {context} from line {}", line(error.context_mark())));
    Fault::on(line(error.problem_mark()), format!("{}{}", error.problem(), context.unwrap_or_default()))
}

fn line(mark: Option<Mark>) -> usize {
    mark.map_or(1, |mark| mark.line as usize + 1)
}

/// Go, Jinja and ERB templates are YAML only once they are filled in. A workflow's `${{ }}` is YAML as it is.
fn is_template(text: &str) -> bool {
    text.contains("{%") || text.contains("<%") || text.match_indices("{{").any(|(at, _)| !text[..at].ends_with('$'))
}

fn is_too_deep(text: &str) -> bool {
    let mut depth = 0;
    text.bytes().any(|byte| {
        depth = (depth + usize::from(b"[{".contains(&byte))).saturating_sub(usize::from(b"]}".contains(&byte)));
        depth > MOST_DEPTH
    })
}
