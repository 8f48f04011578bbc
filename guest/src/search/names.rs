//! A quick test of a name, which spares nearly every entry the match against a glob.

/// For each glob, a text that its names hold, and whether at their end. With none, any name may match.
#[derive(Default)]
pub struct Names(Vec<(String, bool)>);

impl Names {
    pub fn of<'a>(globs: impl Iterator<Item = &'a str>) -> Names {
        let last_plain_text = |glob: &str| {
            let before_wildcards = glob.trim_end_matches(['*', '?']);
            let plain = before_wildcards.rsplit(['/', '*', '?', ']', '}', '\\']).next().unwrap_or_default();
            (plain.into(), before_wildcards.len() == glob.len())
        };
        Names(globs.map(last_plain_text).collect())
    }

    /// Written as plain loops, since the guest is built for size and would otherwise make five calls for each name.
    #[inline(always)]
    pub fn may_hold(&self, name: &str) -> bool {
        for (text, is_end) in &self.0 {
            let holds = match name.len().checked_sub(text.len()) {
                None => false,
                Some(start) if *is_end => name.as_bytes().get(start) == text.as_bytes().first() && name.ends_with(text),
                Some(_) => name.contains(text),
            };
            if holds {
                return true;
            }
        }
        self.0.is_empty()
    }
}
