//! When the errors came, by the times at the start of their lines.

use std::collections::BTreeMap;

use jiff::civil::Date;

/// No time stands later in a line than this.
const REACH: usize = 80;
const MOST_KEPT: usize = 2048;
const DAY: i64 = 86_400;
const MONTHS: &str = "JanFebMarAprMayJunJulAugSepOctNovDec";
const BARS: [char; 8] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '█'];

/// In seconds. Where the line has no year or no date, some fixed one stands for it.
pub fn time_in(line: &[u8]) -> Option<i64> {
    let line = &line[..line.len().min(REACH)];
    let number = |digits: &[u8]| {
        digits
            .iter()
            .try_fold(0, |sum, it| it.is_ascii_digit().then(|| sum * 10 + i64::from(it - b'0')))
    };
    let clock = |part: &[u8]| {
        let [h1, h2, b':', m1, m2, b':', s1, s2, after @ ..] = part else { return None };
        // In 2026:10:20:30 the year goes before the time.
        (!matches!(after, [b':', a, b] if a.is_ascii_digit() && b.is_ascii_digit()))
            .then_some(())?;
        Some(number(&[*h1, *h2])? * 3600 + number(&[*m1, *m2])? * 60 + number(&[*s1, *s2])?)
            .filter(|it| *it < DAY)
    };
    let starts = memchr::memchr_iter(b':', line).filter_map(|at| at.checked_sub(2));
    let (at, seconds) =
        starts.into_iter().find_map(|at| Some((at, clock(&line[at..line.len().min(at + 11)])?)))?;
    let month =
        |name: &[u8]| MONTHS.as_bytes().chunks(3).position(|it| it == name).map(|it| it as i64 + 1);
    let parts: Vec<_> =
        line[..at].split(|it| b" -/:[T\"".contains(it)).filter(|it| !it.is_empty()).collect();
    let (year, month, day) = match parts[..] {
        [.., year, name, day]
            if year.len() == 4
                && let Some(year) = number(year) =>
        {
            (Some(year), number(name), number(day))
        }
        [.., day, name, year] if year.len() == 4 && month(name).is_some() => {
            (number(year), month(name), number(day))
        }
        [.., name, day] => (Some(2000), month(name), number(day)),
        _ => (None, None, None),
    };
    let date =
        || Date::new(year?.try_into().ok()?, month?.try_into().ok()?, day?.try_into().ok()?).ok();
    Some(date().map_or(0, |it| it.duration_since(Date::ZERO).as_secs()) + seconds)
}

#[derive(Default)]
pub struct Timeline {
    /// By the start of a span of time: how many errors it has, and the number of the first one's line.
    spans: BTreeMap<i64, (u64, u64)>,
    /// A span has two to this power seconds.
    coarseness: u32,
}

pub struct Drawn {
    pub bars: String,
    pub peak: String,
    /// The line at which the most errors begin.
    pub onset: u64,
}

impl Timeline {
    pub fn add_error(&mut self, number: u64, line: &[u8]) {
        time_in(line).inspect(|time| self.add(*time, (1, number)));
        while self.spans.len() > MOST_KEPT {
            self.coarseness += 1;
            std::mem::take(&mut self.spans)
                .into_iter()
                .for_each(|(time, span)| self.add(time, span));
        }
    }

    fn add(&mut self, time: i64, (count, first): (u64, u64)) {
        let span =
            self.spans.entry(time >> self.coarseness << self.coarseness).or_insert((0, first));
        *span = (span.0 + count, span.1.min(first));
    }

    /// `ends` are the times of the log's first and last lines.
    pub fn draw(&self, ends: impl Iterator<Item = i64>, width: usize) -> Option<Drawn> {
        let (first, last) = (*self.spans.first_key_value()?.0, *self.spans.last_key_value()?.0);
        // A line with no date says nothing of where the dated ones stand.
        let ends = ends.filter(|it| (*it < DAY) == (first < DAY));
        let (start, end) =
            ends.fold((first, last), |(start, end), it| (start.min(it), end.max(it)));
        let step = Some((end - start) / width as i64 + 1).filter(|_| end > start)?;
        let mut columns = vec![(0, u64::MAX, 0); ((end - start) / step + 1) as usize];
        for (time, (count, line)) in self.spans.iter().rev() {
            let column = &mut columns[((time - start) / step) as usize];
            *column = (column.0 + count, column.1.min(*line), *time);
        }
        let most = columns.iter().map(|it| it.0).max()?;
        let (_, onset, time) = *columns.iter().find(|it| it.0 * 2 >= most)?;
        let label = |time: i64| {
            let clock =
                format!("{:02}:{:02}:{:02}", time % DAY / 3600, time % 3600 / 60, time % 60);
            match Date::ZERO.checked_add(jiff::SignedDuration::from_secs(time)) {
                Ok(date) if start / DAY != end / DAY => {
                    format!("{:02}-{:02} {}", date.month(), date.day(), &clock[..5])
                }
                _ => clock,
            }
        };
        let bars: String =
            columns.iter().map(|it| BARS[(it.0 * 7).div_ceil(most) as usize]).collect();
        Some(Drawn {
            bars: format!("{} {bars} {}", label(start), label(end)),
            peak: label(time),
            onset,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_stamps_are_read_alike() {
        let iso = time_in(b"2000-03-01T10:20:30.5Z x");
        for line in [
            "Mar  1 10:20:30 host x",
            "1.2.3.4 - - [01/Mar/2000:10:20:30 +0000]",
            "{\"t\":\"2000/03/01 10:20:30\"}",
        ] {
            assert_eq!(time_in(line.as_bytes()), iso, "{line}");
        }
        assert_eq!([&b"[00:01:02] x"[..], b"a:b 12:30"].map(time_in), [Some(62), None]);
    }
}
