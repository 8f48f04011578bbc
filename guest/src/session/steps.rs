//! The `search` and `index` interfaces, through which a host drives a search step by step.

use super::{Session, WRONG_KIND, with_notes};
use crate::dialects::own;
use crate::protocol::{Call, Names, Reply, Run};
use crate::refusal::Refusal;
use crate::search::{Index, Piece, Search, Venue};

const NOT_BEGUN: &str = "the host begins a search before it takes a step";

/// A piece as a host holds it.
type Packed = (Vec<u8>, Venue);

impl Session {
    pub fn begin_search(&mut self, name: &str, arguments: &str) -> Result<Packed, String> {
        self.search = None;
        let (search, first, names) = self.open_search(name, arguments, Search::compile)?;
        self.search = Some((search, names));
        Ok(pack_piece(&first))
    }

    pub fn scan(&mut self, piece: &[u8]) -> (Vec<u8>, Vec<Packed>) {
        let (findings, rest) = self.search.as_mut().expect(NOT_BEGUN).0.scan(unpack(piece));
        (pack(&findings), rest.iter().map(pack_piece).collect())
    }

    pub fn add_findings(&mut self, findings: &[u8]) -> bool {
        self.search.as_mut().expect(NOT_BEGUN).0.add(unpack(findings))
    }

    pub fn finish_search(&mut self) -> Reply {
        let (search, names) = self.search.take().expect(NOT_BEGUN);
        with_notes("", own::found(search.finish(&self.workspace), &names), "", self.budget)
    }

    pub fn index(&mut self) -> &mut Index {
        self.index.get_or_insert_with(|| Index::new(&self.workspace))
    }

    pub fn narrow(&mut self, name: &str, arguments: &str, piece: &[u8]) -> Option<Vec<Packed>> {
        let (search, ..) = self.open_search(name, arguments, |_| Ok(())).ok()?;
        Some(self.index().narrow(&search, unpack(piece))?.iter().map(pack_piece).collect())
    }

    fn open_search(
        &mut self,
        name: &str,
        arguments: &str,
        prepare: fn(&mut Search) -> Result<(), Refusal>,
    ) -> Result<(Search, Piece, Names), String> {
        let (names, args) = self.decode(name, arguments)?;
        let begin = |call: &mut Call| {
            let (mut search, first) =
                if let Run::Search(run) = names.tool.run { run(call, args) } else { Err(WRONG_KIND) }?;
            prepare(&mut search).map(|()| (search, first))
        };
        self.run(&names, self.budget, begin).map(|(search, first)| (search, first, names))
    }
}

fn pack_piece(piece: &Piece) -> Packed {
    (pack(piece), piece.venue())
}

fn pack(value: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("plain data")
}

fn unpack<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> T {
    serde_json::from_slice(bytes).expect("the host passes back what it was given")
}
