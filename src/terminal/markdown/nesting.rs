//! The quotes and list items that a line stands in, and the margin that they give it.

use super::canvas::{Canvas, Colour, Style, width};
use super::opening::{Body, Mark, Opening};

/// Models often indent less than a numbered item strictly needs.
const NESTING_INDENT: usize = 2;
const CODE_INDENT: usize = 4;
const QUOTE_BAR: &str = "│";

/// What stands before a line's first row and before its others, already painted.
#[derive(Clone, Default)]
pub struct Margin {
    pub first: String,
    pub rest: String,
    pub width: usize,
}

impl Margin {
    pub fn continued(&self) -> Self {
        Self { first: self.rest.clone(), ..self.clone() }
    }

    fn extend(&mut self, first: &str, rest: &str, width: usize) {
        self.first.push_str(first);
        self.rest.push_str(rest);
        self.width += width;
    }
}

struct Container {
    is_quote: bool,
    /// The column of its mark in the model's text.
    column: usize,
    /// The room that its mark takes on the screen.
    width: usize,
}

#[derive(Default)]
pub struct Nesting {
    open: Vec<Container>,
}

impl Nesting {
    pub fn quotes(&self) -> usize {
        self.open.iter().filter(|container| container.is_quote).count()
    }

    /// Whether the line is indented by more than a list explains.
    pub fn is_indented_code(&self, opening: &Opening) -> bool {
        let column = opening.marks.first().map_or(opening.column, |(column, _)| *column);
        let item = self.open[..self.depth_at(0, column)].last();
        match (opening.body, item) {
            (Body::Blank | Body::Fence, _) => false,
            (_, None) => column >= CODE_INDENT,
            (_, Some(item)) => {
                opening.marks.is_empty() && column >= item.column + item.width + CODE_INDENT
            }
        }
    }

    /// Closes what the line has left, and opens what it starts.
    pub fn enter(&mut self, opening: &Opening, canvas: &Canvas) -> Margin {
        let (mut depth, mut labels) = (0, Vec::new());
        for (column, mark) in &opening.marks {
            depth = self.depth_at(depth, *column);
            let is_quote = *mark == Mark::Quote;
            if !(is_quote && self.open.get(depth).is_some_and(|open| open.is_quote)) {
                self.open.truncate(depth);
                let (label, width) = label(mark, depth, canvas);
                self.open.push(Container { is_quote, column: *column, width });
                labels.push(label);
            }
            depth += 1;
        }
        // A blank line ends a quote, but not an item.
        let column = if opening.body == Body::Blank { usize::MAX } else { opening.column };
        self.open.truncate(self.depth_at(depth, column));

        let mut margin = self.margin(&labels, canvas);
        if self.open.is_empty() {
            let indent = " ".repeat(opening.column.min(CODE_INDENT));
            margin.extend(&indent, &indent, indent.len());
        }
        margin
    }

    /// Goes on from `depth` through the items that text in this column belongs to.
    fn depth_at(&self, depth: usize, column: usize) -> usize {
        let holds = |open: &&Container| !open.is_quote && column >= open.column + NESTING_INDENT;
        depth + self.open.iter().skip(depth).take_while(holds).count()
    }

    /// The labels are those of the innermost containers, which start on this line.
    fn margin(&self, labels: &[String], canvas: &Canvas) -> Margin {
        let continued = self.open.len().saturating_sub(labels.len());
        let mut total: usize = self.open.iter().map(|container| container.width).sum();
        let mut margin = Margin::default();
        for (depth, container) in self.open.iter().enumerate() {
            let label = depth.checked_sub(continued).and_then(|index| labels.get(index));
            // Deep nesting stops moving right, so that half the window is left for the text.
            if label.is_none() && total > canvas.columns / 2 {
                total -= container.width;
                continue;
            }
            let rest = if container.is_quote { bar(canvas) } else { " ".repeat(container.width) };
            margin.extend(label.unwrap_or(&rest), &rest, container.width);
        }
        margin
    }
}

fn bar(canvas: &Canvas) -> String {
    canvas.painted(Style::DIM, QUOTE_BAR) + " "
}

/// A mark as it is drawn, and its width.
fn label(mark: &Mark, depth: usize, canvas: &Canvas) -> (String, usize) {
    let Mark::Item(written, task) = mark else { return (bar(canvas), width(QUOTE_BAR) + 1) };
    let bullet = match (written.as_str(), task) {
        ("-" | "*", Some(_)) => String::new(),
        ("-" | "*", None) => if depth.is_multiple_of(2) { "• " } else { "◦ " }.to_owned(),
        // A plus stays one, since the line may come from a diff or from `set -x`.
        _ => format!("{written} "),
    };
    let task = task.unwrap_or_default();
    let style = if task == "[ ] " { Style::PLAIN } else { Style::PLAIN.coloured(Colour::Green) };
    (format!("{bullet}{}", canvas.painted(style, task)), width(&bullet) + task.len())
}
