//! Text with the places where it may break in; lines out, filled greedily in linear time.

/// How far a continued line is indented when it is not aligned with anything.
pub const CONTINUATION: usize = 4;

/// No line is indented further, or deep nesting would make the text grow with its square.
const WIDEST_INDENT: usize = 200;

pub enum Item<'a> {
    Text(&'a str),
    /// A comment or an `#include` that takes no part in filling, and its old column if it begins
    /// a line.
    Aside(&'a str, Option<usize>),
    /// A space, or a new line if the text up to the group's next break would not fit.
    Break,
    Line,
    Open(Group),
    Close,
}

/// Where a group's new lines begin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// This much further in than those of the group around it.
    Indented(usize),
    /// Under its first character.
    Aligned,
    /// Likewise, but it moves to a new line when there is too little room where it is.
    Movable,
}

/// What each break, and each movable group, needs in order to stay on its line.
#[derive(Clone, Copy, Default)]
struct Need {
    /// The width up to the first break that is not inside what follows.
    whole: usize,
    /// The width up to the first break of any kind.
    least: usize,
}

fn needs(items: &[Item]) -> Vec<Need> {
    let mut needs = vec![Need::default(); items.len()];
    // Each of these holds items, with the width that precedes them, whose need is still growing.
    let (mut open, mut closed, mut unbroken) = (Vec::new(), Vec::new(), Vec::new());
    // For each group, where its entries in `open` begin, and where those of its breaks do.
    let mut groups: Vec<(usize, usize)> = Vec::new();
    let mut width = 0;
    for (index, item) in items.iter().chain([&Item::Line]).enumerate() {
        match item {
            Item::Text(text) => width += text.chars().count(),
            Item::Aside(..) => {}
            Item::Break => {
                let first = groups.last().map_or(0, |&(_, breaks)| breaks);
                closed.extend(open.drain(first..));
            }
            Item::Line => closed.extend(open.iter_mut().filter_map(Option::take).map(Some)),
            Item::Open(group) => {
                let first = open.len();
                if *group == Group::Movable {
                    open.push(Some((index, width)));
                    unbroken.push((index, width));
                }
                groups.push((first, open.len()));
            }
            Item::Close => closed.extend(open.drain(groups.pop().map_or(0, |(first, _)| first)..)),
        }
        if matches!(item, Item::Break | Item::Line | Item::Open(Group::Movable)) {
            for (earlier, start) in closed.drain(..).flatten() {
                needs[earlier].whole = width - start;
            }
        }
        if matches!(item, Item::Break | Item::Line) {
            unbroken.drain(..).for_each(|(earlier, start)| needs[earlier].least = width - start);
        }
        if let Item::Break = item {
            open.push(Some((index, width)));
            width += 1;
        }
    }
    needs
}

pub fn fill(items: &[Item], line_length: usize) -> String {
    let mut page = Page::default();
    let mut indents = Vec::new();
    for (item, need) in items.iter().zip(needs(items)) {
        let indent = indents.last().copied().unwrap_or(0);
        let room = line_length.saturating_sub(page.column);
        match *item {
            Item::Text(text) => page.write(text),
            Item::Aside(text, old_column) => page.aside(text, old_column),
            // After an inner group has broken, this one does too.
            Item::Break if need.whole > room || page.indent > indent => page.new_line(indent),
            Item::Break => page.write(" "),
            Item::Line => page.new_line(indent),
            Item::Open(Group::Indented(more)) => indents.push(indent + more),
            Item::Open(group) => {
                let is_cramped = need.whole > room && (need.least > room || room < line_length / 3);
                let gains = page.column > page.indent + 2 * CONTINUATION;
                if group == Group::Movable && is_cramped && gains {
                    page.new_line(page.indent + CONTINUATION);
                }
                indents.push(page.column);
            }
            Item::Close => drop(indents.pop()),
        }
    }
    page.new_line(0);
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
    column: usize,
    /// That of the current line.
    indent: usize,
}

impl Page {
    fn write(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }

    fn new_line(&mut self, indent: usize) {
        let indent = indent.min(WIDEST_INDENT);
        self.text.truncate(self.text.trim_end_matches([' ', '\t']).len());
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.extend(std::iter::repeat_n(' ', indent));
        (self.column, self.indent) = (indent, indent);
    }

    /// The lines of a comment move together, if they all lie to the right of its opening.
    fn aside(&mut self, text: &str, old_column: Option<usize>) {
        let (column, indent) = (self.column, self.indent);
        let mut lines = text.split('\n');
        self.write(lines.next().unwrap_or_default());
        let lines = lines.map(|line| line.trim_end_matches([' ', '\t']));
        let margin = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let old_column = old_column
            .filter(|&old| old != column)
            .filter(|&old| lines.clone().all(|line| line.is_empty() || margin(line) >= old));
        for line in lines {
            self.new_line(old_column.map_or(0, |_| column));
            self.write(line.get(old_column.unwrap_or(0)..).unwrap_or_default());
        }
        self.indent = indent;
    }
}
