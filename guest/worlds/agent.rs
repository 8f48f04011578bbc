//! The `agent` interface.

use drawknife_guest::{BashOptions, Format, JobOptions, Reply, Session, Settings};

use crate::Component;
use crate::exports::drawknife::tools::agent::{Guest, Offer, Tool};
use crate::typed::{SESSION, with_session};

/// The bindings of a world that exports `agent`. They use the types that the library has made from the same WIT.
macro_rules! bindings {
    ($world:literal $(, $name:literal: $path:path)*) => {
        wit_bindgen::generate!({
            path: "../wit",
            world: $world,
            with: {
                $($name: $path,)*
                "drawknife:tools/agent@0.1.0/bash-options": drawknife_guest::BashOptions,
                "drawknife:tools/agent@0.1.0/format": drawknife_guest::Format,
                "drawknife:tools/agent@0.1.0/image": drawknife_guest::Image,
                "drawknife:tools/agent@0.1.0/job-options": drawknife_guest::JobOptions,
                "drawknife:tools/agent@0.1.0/kind": drawknife_guest::Kind,
                "drawknife:tools/agent@0.1.0/reply": drawknife_guest::Reply,
                "drawknife:tools/agent@0.1.0/settings": drawknife_guest::Settings,
                "drawknife:tools/agent@0.1.0/shell": drawknife_guest::Shell,
            },
            generate_all,
        });
    };
}
pub(crate) use bindings;

impl Guest for Component {
    fn configure(settings: Settings) -> Result<Offer, String> {
        let session = Session::new(&settings, crate::imports())?;
        let tools = session.tools().map(|(name, kind)| Tool { name: name.into(), kind }).collect();
        let offer = Offer { tools, max_output_bytes: session.budget as u32 };
        SESSION.set(Some(session));
        Ok(offer)
    }

    fn definitions(format: Format) -> String {
        with_session(|session| session.definitions(format))
    }

    fn call(name: String, arguments: String) -> Reply {
        with_session(|session| session.call(&name, &arguments))
    }

    fn recover() -> Option<String> {
        with_session(Session::recover)
    }

    fn decode_bash(name: String, arguments: String) -> Result<BashOptions, String> {
        with_session(|session| session.decode_bash(&name, &arguments))
    }

    fn decode_job(name: String, arguments: String) -> Result<JobOptions, String> {
        with_session(|session| session.decode_job(&name, &arguments))
    }

    fn preview(name: String, arguments: String) -> String {
        with_session(|session| session.preview(&name, &arguments))
    }
}
