//! What the words around a command say of it: that it is offered, rejected, or mere sample output.

use crate::text::lists;

/// Said of a command that is not being recommended.
const REJECTIONS: &[&str] = &[
    "don't ",
    "do not ",
    "never ",
    "avoid ",
    "won't ",
    "will not ",
    "can't ",
    "cannot ",
    "unable to",
    "not going to",
    "shouldn't ",
    "should not ",
    "refuse",
    "instead of",
    "rather than",
    "wrong",
    "incorrect",
    "you ran",
    "you typed",
    "already ran",
    "deleted by",
    "caused by",
    "created by",
    "removed by",
    "last command",
    "previous command",
    "刚才",
    "上一条",
    "failed",
    "不要",
    "切勿",
    "请勿",
    "无法",
    "不能",
    "不建议",
    "错误的",
];
const SAMPLES: &[&str] =
    &["output", "result", "you will see", "you'll see", "you should see", "prints", "输出", "结果"];
const ASIDES: &[&str] = &[
    "verify", "check", "confirm", "if ", "can ", "optional", "验证", "检查", "确认", "可以", "如果",
];
const CHOICES: &[&str] = &[
    " ways",
    "option",
    "alternativ",
    "either",
    "one of",
    "method",
    "approach",
    "方法",
    "方式",
    "任选",
];
const CORRECTIONS: &[&str] = &["actually", "correction", "corrected", "wait,", "oops", "更正"];
const WARNINGS: &[&str] = &[
    "would ",
    "dangerous",
    "not installed",
    "not found",
    "failed",
    "危险",
    "失败",
    "已经",
    "不建议",
    "不推荐",
];
const INVITATIONS: &[&str] =
    &["use", "run", "try", "type", "is", ":", "：", "用", "运行", "执行", "输入"];
const CLAUSE_ENDS: &[&str] = &[
    ". ",
    "! ",
    "? ",
    "。",
    "；",
    "; ",
    ", but ",
    ", just ",
    ", so ",
    ", use ",
    ", run ",
    ", try ",
    "，请",
    "，可以",
];

/// Whether the prose `before` and `after` some inline code offers it. A bare name is usually just
/// mentioned, so it needs an invitation.
pub fn offers_inline(before: &str, after: &str, is_bare_name: bool) -> bool {
    let clause = last_clause(before, CLAUSE_ENDS).to_lowercase();
    let (rest, ending) =
        after.split_at(after.find(['.', '!', '?', '。', '！', '？']).unwrap_or(after.len()));
    let is_warning = WARNINGS.iter().any(|word| rest.to_lowercase().contains(word));
    let is_invited =
        INVITATIONS.iter().any(|verb| clause.trim_end().trim_end_matches(" the").ends_with(verb));
    // "`git reset --hard` discards your changes. Are you sure?" only describes it.
    let is_queried = !is_invited && after.trim_end().ends_with(['?', '？']);
    (is_invited || !is_bare_name)
        && !is_queried
        && !ending.starts_with(['?', '？'])
        && !is_warning
        && !rejects(&clause)
}

/// Whether the words before a colon say that a command follows it.
pub fn announces_command(label: &str) -> bool {
    let label = label.trim_matches(['*', ' ']).to_lowercase();
    let last_word = label.rsplit(' ').next().unwrap_or_default();
    let announces = lists("command cmd run answer bash shell try use", last_word)
        || ["command is", "命令", "运行", "执行", "使用", "输入"]
            .iter()
            .any(|end| label.ends_with(end));
    announces && !rejects(&label)
}

/// Whether the line after a block says flatly not to run it.
pub fn forbids(line: &str) -> bool {
    let line = line.to_lowercase().replace('’', "'");
    let sentence = line
        .split(['.', '!', ',', '。', '！', '，'])
        .next()
        .unwrap_or_default()
        .trim_matches(['*', ' ']);
    let openings =
        ["do not run ", "don't run ", "never run ", "不要运行", "不要执行", "请勿运行", "请勿执行"];
    let object = openings.iter().find_map(|opening| sentence.strip_prefix(opening));
    object.is_some_and(|object| {
        let names_it = object.split(' ').all(|word| lists("this that it the above command", word));
        names_it || object.ends_with("命令") || object == "它"
    })
}

/// Whether an introduction presents the next step of the same job, and not a check or an option.
pub fn is_next_step(introduction: &str) -> bool {
    let introduction = introduction.to_lowercase();
    let start = introduction.trim_start_matches(|c: char| !c.is_alphabetic());
    let openings = ["then", "and then", "next", "finally", "after that", "然后", "接着", "最后"];
    let is_a_step = start.starts_with("step ") || (start.starts_with('第') && start.contains('步'));
    (is_a_step || openings.iter().any(|opening| start.starts_with(opening)))
        && !mentions(ASIDES, start)
}

/// Whether it is an item of a numbered list that names neither a check nor another way.
pub fn is_numbered_step(introduction: &str) -> bool {
    let item = introduction.trim_start_matches(['*', '#', ' ']).to_lowercase();
    let words = item.trim_start_matches(|c: char| c.is_ascii_digit());
    let other_ways = ["using", "use ", "with ", "via ", "for ", "on ", "or ", "用"];
    let start = words.trim_start_matches(|c: char| !c.is_alphabetic());
    words.len() < item.len()
        && words.starts_with(['.', ')', '、'])
        && !other_ways.iter().any(|word| start.starts_with(word))
        && !mentions(ASIDES, words)
        && !announces_choices(words)
}

pub fn announces_choices(line: &str) -> bool {
    mentions(CHOICES, &line.to_lowercase())
}

fn mentions(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| text.contains(word))
}

pub fn is_correction(introduction: &str) -> bool {
    CORRECTIONS.iter().any(|word| introduction.contains(word))
}

fn last_clause<'a>(text: &'a str, ends: &[&str]) -> &'a str {
    ends.iter().fold(text, |text, end| text.rsplit(end).next().unwrap_or(text))
}

fn rejects(clause: &str) -> bool {
    let clause = format!("{} ", clause.replace('’', "'"));
    REJECTIONS.iter().any(|word| clause.contains(word))
}

/// Whether an introduction presents what follows as sample output, or as what not to run.
pub fn sets_aside(introduction: &str, is_shell_block: bool) -> bool {
    let introduction = introduction.to_lowercase();
    let introduction = introduction.trim_end_matches([':', '：', '*', '.', '。', ' ']);
    let clause = last_clause(introduction, &[". ", "! ", "。", "; ", ", ", "，", " but ", " so "]);
    let start = clause.trim_start_matches(['*', '#', ' ']);
    let tells_to =
        ["to ", "use ", "run ", "try ", "this ", "here"].iter().any(|verb| start.starts_with(verb))
            || clause.contains("command")
            || clause.contains("命令");
    let is_heading = clause.split_whitespace().count() <= 3 && clause.chars().count() < 24;
    let is_sample = SAMPLES.iter().any(|word| clause.contains(word))
        && !tells_to
        && (is_heading || !is_shell_block || clause.contains("like"));
    // "To list files that you cannot read:" rejects nothing.
    let opening: String = start.split_inclusive(' ').take(4).collect();
    let is_rejected = rejects(&opening)
        && !start.starts_with("to ")
        && !start.starts_with("if ")
        && (start.is_ascii() || start.chars().count() < 16);
    is_sample || is_rejected
}

pub fn is_for_another_system(introduction: &str) -> bool {
    let (ours, theirs) =
        if cfg!(target_os = "macos") { ("macos", "linux") } else { ("linux", "macos") };
    !introduction.contains(ours)
        && [theirs, "windows", "powershell"].iter().any(|name| introduction.contains(name))
}
