//! How particular programs read their arguments, where a manual's layout does not show it.

use crate::text::lists;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Habit {
    /// What follows the first operand is not its own.
    StopsAtOperand,
    /// Options count anywhere, although its usage speaks of a script or arguments.
    Permutes,
    /// It accepts options that no page could list, or text that only looks like one.
    OpenEnded,
    /// `--no-NAME` undoes any `--NAME`, and the reverse.
    Negates,
    /// It takes no abbreviation of a long option.
    SpellsOut,
    /// `-TERM` names a signal.
    Signals,
    /// Its first word is a cluster of options with no dash.
    BareCluster,
    /// An option takes a value for each placeholder in its entry.
    SeveralValues,
    /// Its page lists the options of all its subcommands.
    ListsAll,
    /// A subcommand takes none of the program's own options.
    SeparateSubcommands,
    /// An optional value may be the next word, if that is a number.
    DetachedNumbers,
}

const HABITS: &[(Habit, &str)] = &[
    (
        Habit::StopsAtOperand,
        "sh bash dash zsh ksh fish python perl ruby node nodejs php lua java awk gawk mawk nawk echo printf \
         tr seq expr basename npx env sudo doas xargs timeout nice nohup watch time strace set math count contains",
    ),
    (
        Habit::Permutes,
        "sed tar jq make rg grep crontab psql sqlite3 gpg journalctl dpkg dpkg-query su",
    ),
    (
        Habit::OpenEnded,
        "cc c++ gcc g++ cpp clang clang++ gfortran ld as java javac jar keytool mvn cmake ffmpeg ffprobe convert \
         magick mogrify identify node nodejs npm npx yarn pip perl ruby php go rustc cargo zsh fish echo printf \
         expr let test [ [[ true false : eval exit return argparse abbr alias math count contains stty tput ip tc \
         iptables ip6tables valgrind gdb vi vim view ex nvim emacs less more pager lynx code service apt-key \
         pkg-config pkgconf python3-config getopt gpg git-rev-parse git-submodule git-bisect git-filter-branch \
         openssl-dgst openssl-enc openssl-genrsa openssl-rsa openssl-ec openssl-pkey openssl-pkcs12 \
         openssl-req openssl-x509 openssl-ca openssl-cms openssl-smime openssl-speed qemu-img rzsh opt llc bugpoint",
    ),
    (Habit::Negates, "git curl wget rg rsync fd fdfind apt apt-get apt-cache sqlite3 gcloud"),
    (
        Habit::SpellsOut,
        "find rg fd fdfind jq python bash apt apt-get apt-cache dpkg dpkg-query docker kubectl \
        openssl sqlite3 rsync zstd lz4 bzip2 git-log git-diff git-show",
    ),
    (Habit::Signals, "kill pkill killall skill fuser"),
    (Habit::BareCluster, "tar bsdtar ps"),
    (Habit::SeveralValues, "find jq bwrap"),
    (
        Habit::ListsAll,
        "git systemctl loginctl timedatectl hostnamectl localectl networkctl apt apt-get apt-cache \
        apt-mark tmux string path",
    ),
    (Habit::SeparateSubcommands, "tmux string"),
    (Habit::DetachedNumbers, "journalctl make gmake"),
];

/// Pages that take the options of other pages too.
const BORROWED: &[(&str, &str)] = &[
    (
        "git-show git-whatchanged git-reflog git-stash git-shortlog git-blame git-annotate git-rev-list git-diff \
         git-diff-tree git-diff-index git-diff-files git-difftool git-format-patch git-range-diff git-bundle \
         git-fast-export git-cherry-pick git-revert",
        "git-log",
    ),
    ("git-log git-difftool", "git-diff git-rev-list"),
    ("git-pull", "git-fetch git-merge"),
    ("git-annotate", "git-blame"),
    ("git-stage", "git-add"),
    ("apt", "apt-get apt-cache"),
    ("dpkg", "dpkg-query dpkg-deb"),
    ("zgrep zegrep zfgrep bzgrep xzgrep zstdgrep rgrep", "grep"),
    ("zdiff bzdiff xzdiff", "diff"),
    ("perl", "perlrun"),
];

/// Options that work but are in no manual, each with the documented one that it stands for.
const UNLISTED: &[(&str, &str, &str)] = &[
    ("head tail", "-NUMBER", "-n"),
    ("fold fmt", "-NUMBER", "-w"),
    ("nice renice", "-NUMBER", "-n"),
    ("split", "-NUMBER", "-l"),
    ("last lastb", "-NUMBER", "-n"),
    ("expand unexpand", "-NUMBER", "-t"),
    ("grep egrep fgrep zgrep", "-NUMBER", "-C"),
    ("git-log git-show git-reflog git-whatchanged git-shortlog git-rev-list", "-NUMBER", "-n"),
    ("grep egrep fgrep", "-y", "-i"),
    ("df", "-m", "-B"),
    ("sed", "-b --binary", ""),
    ("sort", "-y", ""),
    ("find", "-O0 -O1 -O2 -O3", "-Olevel"),
    ("diff", "-L", "--label"),
    ("diff", "-H", "--speed-large-files"),
    ("diff", "-h -P --binary --sdiff-merge-assist", ""),
    ("gzip gunzip zcat", "--silent", "--quiet"),
    ("date", "--uct", "--utc"),
    ("date", "--rfc-822 --rfc-2822", "--rfc-email"),
    ("apt", "--upgradable", "--upgradeable"),
    ("apt", "--manual-installed --verbose -v", ""),
    ("systemctl", "--no-legend", "--legend"),
    ("rg lscpu losetup kill", "-h -V", ""),
];

/// Options after which the rest belongs to a script or a module.
const HANDS_OVER: &[(&str, &str)] =
    &[("python", "-m -c"), ("java", "-jar"), ("jq", "--args --jsonargs")];

/// A program, and the subcommands that have been read so far.
#[derive(Clone)]
pub struct Names {
    program: String,
    /// As its page would be named, such as `git-log`.
    pub page: String,
}

impl Names {
    pub fn new(program: &str) -> Self {
        let unversioned =
            program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
        let is_versioned =
            lists("python pip perl ruby php lua gcc g++ clang opt llc bugpoint", unversioned);
        let program = if is_versioned { unversioned } else { program }.to_owned();
        Self { page: program.clone(), program }
    }

    pub fn are_in(&self, list: &str) -> bool {
        lists(list, &self.program) || lists(list, &self.page)
    }

    pub fn has(&self, wanted: Habit) -> bool {
        HABITS.iter().any(|(habit, programs)| *habit == wanted && self.are_in(programs))
    }

    pub fn borrowed_pages(&self) -> impl Iterator<Item = &'static str> {
        let lenders = BORROWED.iter().filter(|(borrowers, _)| lists(borrowers, &self.page));
        lenders.flat_map(|(_, pages)| pages.split_whitespace())
    }

    pub fn unlisted(&self, option: &str) -> Option<&'static str> {
        let found = UNLISTED
            .iter()
            .find(|(programs, name, _)| lists(name, option) && self.are_in(programs));
        found.map(|(.., documented)| *documented)
    }

    pub fn hands_over_after(&self, option: &str) -> bool {
        HANDS_OVER.iter().any(|(programs, options)| self.are_in(programs) && lists(options, option))
    }
}
