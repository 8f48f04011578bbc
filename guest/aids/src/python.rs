//! Python, by Ruff's parser.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Arguments, Expr, Identifier, Parameters, Stmt};
use ruff_text_size::{Ranged, TextSize};

use crate::Fault;

pub fn parse(text: &str) -> Result<(), Fault> {
    let module = ruff_python_parser::parse_module(text)
        .map_err(|error| Fault::at(text, error.location.start().to_usize(), error.error))?;
    let mut rules = Rules::default();
    rules.visit_body(module.suite());
    rules.broken.map_or(Ok(()), |(at, message)| Err(Fault::at(text, at.to_usize(), message)))
}

/// The syntax errors that CPython finds after its grammar, and that a slip in an edit makes.
#[derive(Default)]
struct Rules {
    place: Place,
    broken: Option<(TextSize, String)>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    in_function: bool,
    in_loop: bool,
    /// Not at the top level, where some runtimes allow `await`.
    bars_await: bool,
}

impl Rules {
    fn require(&mut self, holds: bool, node: impl Ranged, message: &str) {
        if !holds {
            self.broken.get_or_insert((node.start(), message.into()));
        }
    }

    fn require_distinct<'a>(&mut self, names: impl Iterator<Item = &'a Identifier>) {
        let mut names: Vec<_> = names.collect();
        names.sort_by_key(|name| name.as_str());
        if let Some([_, again]) = names.array_windows().find(|[a, b]| a.as_str() == b.as_str()) {
            self.require(false, again.range(), &format!("the argument `{again}` is repeated"));
        }
    }
}

impl Visitor<'_> for Rules {
    fn visit_stmt(&mut self, statement: &Stmt) {
        let outer = self.place;
        match statement {
            Stmt::FunctionDef(function) => {
                self.place = Place { in_function: true, in_loop: false, bars_await: !function.is_async }
            }
            Stmt::ClassDef(_) => self.place = Place::default(),
            Stmt::For(_) | Stmt::While(_) => self.place.in_loop = true,
            Stmt::Return(_) => self.require(outer.in_function, statement, "`return` outside a function"),
            Stmt::Break(_) => self.require(outer.in_loop, statement, "`break` outside a loop"),
            Stmt::Continue(_) => self.require(outer.in_loop, statement, "`continue` outside a loop"),
            _ => {}
        }
        visitor::walk_stmt(self, statement);
        self.place = outer;
    }

    fn visit_expr(&mut self, expression: &Expr) {
        let outer = self.place;
        match expression {
            Expr::Lambda(_) => self.place.in_function = true,
            Expr::Generator(_) => self.place.bars_await = false,
            Expr::Yield(_) | Expr::YieldFrom(_) => {
                self.require(outer.in_function, expression, "`yield` outside a function")
            }
            Expr::Await(_) => self.require(!outer.bars_await, expression, "`await` outside an async function"),
            _ => {}
        }
        visitor::walk_expr(self, expression);
        self.place = outer;
    }

    fn visit_parameters(&mut self, parameters: &Parameters) {
        self.require_distinct(parameters.iter().map(|parameter| parameter.name()));
        // Defaults run where the function is defined.
        let bars_await = std::mem::take(&mut self.place.bars_await);
        visitor::walk_parameters(self, parameters);
        self.place.bars_await = bars_await;
    }

    fn visit_arguments(&mut self, arguments: &Arguments) {
        self.require_distinct(arguments.keywords.iter().filter_map(|keyword| keyword.arg.as_ref()));
        visitor::walk_arguments(self, arguments);
    }
}
