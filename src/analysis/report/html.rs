//! Text in, markup out. Tags are `'static` and all else is escaped, so a user's text stays text.

use std::fmt::Write;

/// Well-formed markup, once each `open` has had its `close`.
#[derive(Default)]
pub struct Html(String);

/// The text, made safe between tags and in a quoted attribute.
pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' | '<' | '>' | '"' | '\'' => _ = write!(safe, "&#{};", u32::from(letter)),
            _ if letter.is_control() && !letter.is_whitespace() => safe.push('\u{fffd}'),
            _ => safe.push(letter),
        }
    }
    safe
}

impl Html {
    pub fn markup(&mut self, markup: &'static str) -> &mut Self {
        self.0 += markup;
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.0 += &escaped(text);
        self
    }

    pub fn append(&mut self, other: Self) -> &mut Self {
        self.0 += &other.0;
        self
    }

    /// `tag` may have attributes after its name.
    pub fn open(&mut self, tag: &'static str) -> &mut Self {
        self.markup("<").markup(tag).markup(">")
    }

    pub fn close(&mut self, tag: &'static str) -> &mut Self {
        self.markup("</").markup(tag.split(' ').next().unwrap_or(tag)).markup(">")
    }

    pub fn element(&mut self, tag: &'static str, text: &str) -> &mut Self {
        self.open(tag).text(text).close(tag)
    }

    /// The same for sentences, in which backticks enclose code.
    pub fn prose(&mut self, tag: &'static str, text: &str) -> &mut Self {
        self.open(tag);
        for (index, part) in text.split('`').enumerate() {
            match index % 2 {
                0 => self.text(part),
                _ => self.element("code", part),
            };
        }
        self.close(tag).markup("\n")
    }

    /// The first line has the titles. `is_flagged` takes a line below those, and a column.
    pub fn table(&mut self, lines: &[Vec<String>], is_flagged: impl Fn(usize, usize) -> bool) {
        self.markup("<div class=table tabindex=0><table><thead><tr>");
        lines[0].iter().for_each(|title| _ = self.element("th", title));
        self.markup("</thead><tbody>\n");
        for (line, cells) in lines[1..].iter().enumerate() {
            self.markup("<tr>").element("th", &cells[0]);
            for (column, cell) in cells.iter().enumerate().skip(1) {
                self.element(if is_flagged(line, column) { "td class=flag" } else { "td" }, cell);
            }
            self.markup("\n");
        }
        self.markup("</tbody></table></div>\n");
    }

    /// A key to the colours of the plots that follow: a class and its meaning for each.
    pub fn legend<'a>(&mut self, entries: impl IntoIterator<Item = (&'static str, &'a str)>) {
        self.markup("<p class=legend>");
        for (class, meaning) in entries {
            self.markup("<span><i class=").markup(class).markup("></i>").text(meaning);
            self.markup("</span> ");
        }
        self.markup("</p>\n");
    }

    pub fn figure(&mut self, caption: &str, plot: super::plot::Plot) {
        self.markup("<figure>").element("figcaption", caption);
        self.0 += &plot.finish(caption);
        self.markup("</figure>\n");
    }

    pub fn finish(self) -> String {
        self.0
    }
}
