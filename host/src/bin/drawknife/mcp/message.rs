//! Turns a line into a message for rmcp, or into the error that answers it.
//!
//! A call's arguments are scanned once and copied once. They travel beside the request as text,
//! since only the component decodes them: to it, a lone surrogate is one more thing to refuse.

use std::panic::catch_unwind;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, ErrorData, GetMeta, RequestId,
};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::lines::{Line, MAX_BYTES};
use super::scan::Scan;

/// The most that a message may hold beside a call's arguments. Parsed, it takes many times its size.
const MAX_ENVELOPE_BYTES: usize = 1_000_000;
/// From this length on, checking that the arguments are JSON is left to the component.
const LONG_LINE_BYTES: usize = 16_000;

/// The arguments of a `tools/call` request, which are among its extensions.
#[derive(Clone)]
pub struct Arguments(pub String);

pub enum Decoded {
    Message(Box<ClientJsonRpcMessage>),
    Refused(ErrorData, Option<RequestId>),
    /// A blank line, a response although we ask nothing, or a malformed notification.
    Ignored,
}

#[derive(Deserialize)]
#[serde(expecting = "a JSON-RPC request")]
struct Envelope<'a> {
    jsonrpc: String,
    method: Option<String>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<Params<'a>>,
    #[serde(borrow, default, alias = "error", deserialize_with = "even_if_null")]
    result: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "params as an object")]
struct Params<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    #[serde(borrow, rename = "_meta")]
    meta: Option<&'a RawValue>,
}

fn even_if_null<'de, D: Deserializer<'de>>(value: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(value).map(Some)
}

pub fn decode(line: Line<'_>) -> Decoded {
    // Each request has a task of its own after this, but a panic here would end them all.
    let bug = |_| Err(ErrorData::internal_error("drawknife met a bug in reading this request", None));
    match line {
        Line::Whole(bytes) => match catch_unwind(|| parse(bytes)).unwrap_or_else(bug) {
            Ok(Some(message)) => Decoded::Message(Box::new(message)),
            Ok(None) => Decoded::Ignored,
            Err(error) => Decoded::Refused(error, Scan::of(bytes).id),
        },
        Line::TooLong(id) => {
            let megabytes = MAX_BYTES / 1_000_000;
            Decoded::Refused(invalid(format!("the request is over {megabytes} MB; send less in one call")), id)
        }
    }
}

fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, ErrorData> {
    let line = str::from_utf8(line).map_err(|_| ErrorData::parse_error("the line is not UTF-8", None))?;
    let line = line.trim_start_matches('\u{feff}').trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    if line.starts_with('[') {
        serde_json::from_str::<IgnoredAny>(line).map_err(unreadable)?;
        return Err(invalid("batches are not supported; send each request on a line of its own"));
    }
    if line.len() >= LONG_LINE_BYTES
        && let Some(span) = Scan::of(line.as_bytes()).arguments
    {
        return parse_envelope(&[&line[..span.start], "{}", &line[span.end..]].concat(), Some(&line[span]));
    }
    parse_envelope(line, None)
}

/// `cut_out` is the arguments, if the line has `{}` in their place.
fn parse_envelope(line: &str, cut_out: Option<&str>) -> Result<Option<ClientJsonRpcMessage>, ErrorData> {
    let Envelope { jsonrpc, method, id, params, result } = serde_json::from_str(line).map_err(unreadable)?;
    let method = match method {
        _ if jsonrpc != "2.0" => return Err(invalid(r#"jsonrpc must be "2.0""#)),
        Some(method) => method,
        None if result.is_some() => return Ok(None),
        None => return Err(invalid("the request has no method")),
    };
    let (params, is_call) = (params.unwrap_or_default(), method == "tools/call" && id.is_some());
    let arguments = params.arguments.filter(|_| is_call).map_or("{}", RawValue::get);
    if line.len() > MAX_ENVELOPE_BYTES + arguments.len() {
        return Err(invalid("the message is too long; only a tool's arguments may be over 1 MB"));
    }
    let Some(id) = id else {
        return Ok(serde_json::from_str(line).ok());
    };
    let id = serde_json::from_str(id.get()).map_err(|_| invalid("id must be a string or an integer"))?;
    if !is_call {
        return serde_json::from_str(line).map(Some).map_err(unreadable);
    }
    Ok(Some(ClientJsonRpcMessage::request(call(&params, cut_out.unwrap_or(arguments))?, id)))
}

fn call(params: &Params<'_>, arguments: &str) -> Result<ClientRequest, ErrorData> {
    let name = params.name.and_then(|name| serde_json::from_str::<String>(name.get()).ok());
    let name = name.ok_or_else(|| ErrorData::invalid_params("tools/call needs the tool's name, as a string", None))?;
    let mut call = CallToolRequest::new(CallToolRequestParams::new(name));
    call.extensions.insert(Arguments(arguments.to_owned()));
    let mut request = ClientRequest::from(call);
    if let Some(meta) = params.meta {
        let malformed = |_| ErrorData::invalid_params("_meta must be an object", None);
        *request.get_meta_mut() = serde_json::from_str(meta.get()).map_err(malformed)?;
    }
    Ok(request)
}

fn invalid(message: impl Into<String>) -> ErrorData {
    ErrorData::invalid_request(message.into(), None)
}

fn unreadable(error: serde_json::Error) -> ErrorData {
    // The message may quote a value of any length.
    let why: String = error.to_string().chars().take(200).collect();
    if error.is_data() { invalid(why) } else { ErrorData::parse_error(format!("the line is not JSON: {why}"), None) }
}
