//! Anthropic's text editor tool: four commands behind one name.

use super::Dialect;
use super::own::{self, BASH};
use crate::protocol::{Args, Call, Reply, Run, Tool};
use crate::refusal::Refusal;
use crate::request::{Parameter, Type, choice, request};
use crate::text::lines::Numbering;
use crate::tools::ls::{self, Ls};
use crate::tools::{edit::Edit, read::Read, shell::Bash, write::Write};

request! {
    pub struct Editor {
        action: Command,
        path: String,
        /// For view: the first and last line; -1 is the end
        range: Option<(i64, i64)>,
        content: Option<String> as may_be_empty,
        old_text: Option<String>,
        new_text: Option<String> as may_be_empty,
        insert_line: Option<i64>,
        column: Option<i64> as everywhere,
        encoding: Option<String> as everywhere,
    }
}

choice! {
    pub enum Command {
        View = "view",
        Create = "create",
        Replace = "str_replace",
        Insert = "insert",
    }
}

const NAME: &str = "str_replace_based_edit_tool";
const COMMAND: Parameter = Editor::action.named("command");
const VIEW_RANGE: Parameter = Editor::range.named("view_range");

const EDITOR: Tool = Tool::new("editor", Editor::FIELDS, Run::Change(run))
    .shaped(
        NAME,
        &[
            COMMAND,
            Editor::path,
            VIEW_RANGE,
            Editor::content.named("file_text"),
            Editor::old_text.named("old_str"),
            Editor::new_text.named("new_str"),
            Editor::insert_line,
            Editor::new_text.named("insert_text"),
        ],
    )
    .about(
        "View, create and edit files. view shows a file with line numbers, shows an image, or lists a folder. \
         create writes <content> as the whole file; view an existing one first. \
         str_replace replaces <old_text>, which must match exactly and only once, with <new_text>. \
         insert puts insert_text after line <insert_line>, 0 for the top. \
         A BOM is hidden, CRLF matches as LF, and new lines take the file's ending.",
    );

/// What is left of it in a read-only workspace.
const VIEWER: Tool = EDITOR
    .shaped(NAME, &[COMMAND.of(Type::Choice(&["view"])), Editor::path, VIEW_RANGE])
    .about("View a file with line numbers, view an image, or list a folder.")
    .run(Run::Look(run));

const SHELL: Tool = BASH
    .shaped("bash", &[Bash::command.optional(), Bash::timeout, Bash::cwd, Bash::background, Bash::restart.unlisted()]);

pub const DIALECT: Dialect = Dialect {
    commands: &[
        ("read", "the view command"),
        ("ls", "the view command"),
        ("write", "the create command"),
        ("edit", "the str_replace command"),
    ],
    ..Dialect::new("text-editor", Numbering::Padded(6), &[EDITOR, VIEWER, SHELL])
};

fn run(call: &mut Call, args: Args) -> Result<Reply, Refusal> {
    let Editor { action, path, range, content, old_text, new_text, insert_line, column, encoding } = args.request();
    match action {
        Command::View if ls::is_folder(call.workspace, &path) => {
            own::ls(call, &Ls { path: Some(path), limit: u64::MAX, offset: None })
        }
        Command::View => {
            let (offset, end_line) = range.unzip();
            own::read(call, &Read { path, offset, end_line, column, encoding, ..Read::default() })
        }
        Command::Create => {
            let content = content.ok_or(Refusal::Rule("create needs <content>; send the call again with it"))?;
            own::write(call, Write { path, content, encoding, ..Write::default() })
        }
        Command::Replace => {
            let (old_text, new_text) = old_text.zip(new_text).ok_or(Refusal::Rule(
                "str_replace needs <old_text>, not empty, and <new_text>, empty to delete; to add lines, use insert",
            ))?;
            own::edit(call, &Edit { path, old_text, new_text, encoding, ..Edit::default() })
        }
        Command::Insert => {
            let missing = Refusal::Rule("insert needs <insert_line> and insert_text; send the call again with both");
            let new_text = new_text.filter(|_| insert_line.is_some()).ok_or(missing)?;
            own::edit(call, &Edit { path, new_text, insert_line, encoding, ..Edit::default() })
        }
    }
}
