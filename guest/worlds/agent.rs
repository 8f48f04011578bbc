//! The `agent` interface.

use drawknife_guest::{self as guest, Role, Session};

use crate::Component;
use crate::exports::drawknife::tools::agent::{
    BashOptions, Format, Guest, Image, JobOptions, Kind, Offer, Reply, Settings, Shell, Tool,
};
use crate::typed::{SESSION, with_session};

impl Guest for Component {
    fn configure(settings: Settings) -> Result<Offer, String> {
        let session = Session::new(&guest::Settings {
            dialect: settings.dialect,
            tools: settings.tools,
            read_only: settings.read_only,
            shell: match settings.shell {
                Shell::None => guest::Shell::None,
                Shell::Foreground => guest::Shell::Foreground,
                Shell::Jobs => guest::Shell::Jobs,
            },
            atomic: settings.atomic,
            max_output_bytes: settings.max_output_bytes,
            max_file_bytes: settings.max_file_bytes,
            home: settings.home,
            aliases: settings.aliases,
            read_before_write: settings.read_before_write,
            imports: crate::defaults().imports,
        })?;
        let kind = |role| match role {
            Role::Look | Role::Change => Kind::File,
            Role::Search => Kind::Search,
            Role::Bash => Kind::Bash,
            Role::Job => Kind::Job,
        };
        let tools = session.tools().map(|(name, role)| Tool { name: name.into(), kind: kind(role) }).collect();
        let offer = Offer { tools, max_output_bytes: session.budget as u32 };
        SESSION.set(Some(session));
        Ok(offer)
    }

    fn definitions(format: Format) -> String {
        let format = match format {
            Format::Mcp => guest::Format::Mcp,
            Format::Anthropic => guest::Format::Anthropic,
            Format::Openai => guest::Format::OpenAi,
        };
        with_session(|session| session.definitions(format))
    }

    fn call(name: String, arguments: String) -> Reply {
        with_session(|session| session.call(&name, &arguments)).into()
    }

    fn decode_bash(name: String, arguments: String) -> Result<BashOptions, String> {
        let guest::BashOptions { cwd, timeout_ms, background, background_parameter } =
            with_session(|session| session.decode_bash(&name, &arguments))?;
        Ok(BashOptions { cwd, timeout_ms, background, background_parameter: background_parameter.map(String::from) })
    }

    fn decode_job(name: String, arguments: String) -> Result<JobOptions, String> {
        let guest::JobOptions { id, wait_ms, kill, offset } =
            with_session(|session| session.decode_job(&name, &arguments))?;
        Ok(JobOptions { id, wait_ms, kill, offset })
    }

    fn preview(name: String, arguments: String) -> String {
        with_session(|session| session.preview(&name, &arguments))
    }
}

impl From<guest::Reply> for Reply {
    fn from(reply: guest::Reply) -> Reply {
        let image = reply.image.map(|image| Image { mime_type: image.mime_type.into(), data: image.data });
        Reply { text: reply.text, is_error: reply.is_error, image }
    }
}
