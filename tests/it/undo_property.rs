//! Random commands on random trees: wherever undo is promised, the tree is the same after it.
//!
//! `XCHAT_UNDO_SEEDS=0..2500` chooses the cases of each test, and `XCHAT_UNDO_BINARY` a faster build.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::support::tree::{Desk, Who};
use crate::support::world::run;
use crate::support::*;

const NAMES: [&str; 12] = [
    "a",
    "b.txt",
    "c.log",
    "d",
    "e.txt",
    "two words",
    "-rf",
    "new\nline",
    "文件",
    ".hidden",
    "it's",
    "x*",
];

/// F is a file, D a folder, P any path, N a new one, and T any of those.
const EVERYDAY: &str = "rm F § rm -f F F § rm -r D § rm -rf P P § rm -f D/*.txt § mv P N § mv F F § mv P D § \
    cp F F § cp F N § cp -r D N.copy § sed -i s/text/word/ F § echo new > F § echo more >> F § sort -r F > N § \
    chmod 600 F § chmod -R go-rwx D § find D -name '*.txt' -delete § mkdir -p N/x § touch T § ln -s b.txt N § \
    truncate -s 3 F § for f in D/*.txt; do mv \"$f\" \"${f%.txt}.md\"; done";
const RARER: &str = "mv T T § mv -n T T § mv -T T T § cp -a P T § cp -p F T § cp -r D/. D § cp -f F P § ln F N § \
    ln -f F F § ln -sfn d T § rmdir D § unlink P § sed -i.bak 1d F F § perl -pi -e s/t/T/ F § tee F F < F § \
    cat F > T § : > T § sort -o F F § uniq F F > T § sed -n 'w b.txt' F > T § dd if=F of=T conv=notrunc § \
    install -m 640 F T § gzip -f F § chmod u-w P § chmod g+s D § chown -h 1234:1234 P § chown -R 1234 D § \
    setfacl -m u:1234:rwx,g::--- P § setfacl -Rb D § setfacl -dm u:1234:r D § setfattr -n user.new -v 1 P § \
    rsync -a --delete D/ D § rsync -r F D § find D -type f -exec mv {} {}.old \\; § find D -empty -delete § \
    find D -type f -print0 | xargs -0 rm § cp F N.$RANDOM § mv F N.$$ § cp -r D N.$(date +%s%N) § \
    (cd D && rm -f a d) § rm -f $(ls -d D/*.log) § tar -cf N D § touch -h -d yesterday P § cat F F >> F.all";

struct Layout {
    rng: Rng,
    files: Vec<String>,
    folders: Vec<String>,
    others: Vec<String>,
}

/// An ACL that lets one more user in and keeps the group out, as Linux stores it.
fn acl() -> Vec<u8> {
    let entries = [
        (1_u16, 7_u16, u32::MAX),
        (2, 7, 1234),
        (4, 0, u32::MAX),
        (16, 7, u32::MAX),
        (32, 0, u32::MAX),
    ];
    let entries = entries.map(|(tag, rights, id)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    });
    [2_u32.to_le_bytes().to_vec(), entries.concat()].concat()
}

impl Layout {
    /// Fills `here` and a folder beside it.
    fn grow(here: &Path, user: Option<u32>, seed: u64) -> Self {
        let (files, others) = Default::default();
        let mut layout = Self {
            rng: Rng::with_seed(seed),
            files,
            folders: vec![".".into(), "../out".into()],
            others,
        };
        [here, &here.with_file_name("out")]
            .map(fs::create_dir)
            .into_iter()
            .for_each(Result::unwrap);
        for number in 0..layout.rng.usize(8..24) {
            let name = layout.new_name();
            if here.join(&name).symlink_metadata().is_err() {
                layout.make(
                    here,
                    name,
                    if number < 3 { [0, 3, 3][number] } else { usize::MAX },
                    user,
                );
            }
        }
        for entry in walkdir::WalkDir::new(here.parent().unwrap()).contents_first(true) {
            let path = entry.unwrap().into_path();
            user.inspect(|_| lchown(&path, user, user).unwrap());
            let time = nix::sys::time::TimeSpec::new(1_500_000_000 + layout.rng.i64(0..3), 5);
            let flags = nix::sys::stat::UtimensatFlags::NoFollowSymlink;
            nix::sys::stat::utimensat(nix::fcntl::AT_FDCWD, &path, &time, &time, flags).unwrap();
        }
        layout
    }

    fn make(&mut self, here: &Path, name: String, kind: usize, user: Option<u32>) {
        let (path, rng) = (here.join(&name), &mut self.rng);
        let existing =
            rng.choice(self.files.iter().chain(&self.folders).collect::<Vec<_>>()).unwrap();
        let modes = match if kind == usize::MAX { rng.usize(..12) } else { kind } {
            0..=2 => fs::create_dir(&path)
                .map(|()| self.folders.push(name))
                .map(|()| [0o755, 0o750, 0o2775, 0o700]),
            9 if !self.files.is_empty() => {
                fs::hard_link(here.join(rng.choice(&self.files).unwrap()), path).unwrap();
                return self.files.push(name);
            }
            10 | 11 => {
                // It leads nowhere outside the scratch folder, wherever it is moved.
                let target = if rng.bool() {
                    here.join(existing)
                } else {
                    PathBuf::from(NAMES[rng.usize(..5)])
                };
                symlink(target, &path).unwrap();
                _ = user.is_none().then(|| lchown(&path, Some(rng.u32(..2) * 77), None));
                return self.others.push(name);
            }
            kind => {
                fs::write(&path, format!("text {}\nmore\n", rng.u8(..3)).repeat(rng.usize(..3)))
                    .unwrap();
                (kind == 8).then(|| {
                    fs::File::options().write(true).open(&path).unwrap().set_len(300_000).unwrap()
                });
                self.files.push(name);
                Ok([0o644, 0o600, 0o755, 0o444])
            }
        };
        let modes = modes.unwrap();
        // Not every file system has these.
        _ = (rng.u8(..4) == 0).then(|| xattr::set(&path, "user.note", b"kept"));
        fs::set_permissions(&path, Permissions::from_mode(rng.choice(modes).unwrap())).unwrap();
        for name in ["system.posix_acl_access", "system.posix_acl_default"] {
            _ = (rng.u8(..6) == 0).then(|| xattr::set(&path, name, &acl()));
        }
        let capability = [0x0200_0000_u32, 1 << 13, 0, 0, 0].map(u32::to_le_bytes).concat();
        _ = (user.is_none() && rng.u8(..8) == 0)
            .then(|| xattr::set(&path, "security.capability", &capability));
    }

    fn new_name(&mut self) -> String {
        format!("{}/{}", self.rng.choice(&self.folders).unwrap(), self.rng.choice(NAMES).unwrap())
    }

    /// Never the working folder itself.
    fn path(&mut self, kind: char) -> String {
        let (files, folders) = (self.files.iter(), self.folders[2..].iter());
        let choices: Vec<_> = match kind {
            'F' => files.collect(),
            'D' => folders.collect(),
            'T' if self.rng.u8(..4) == 0 => Vec::new(),
            'P' | 'T' => files.chain(folders).chain(&self.others).collect(),
            _ => Vec::new(),
        };
        self.rng.choice(choices).cloned().unwrap_or_else(|| self.new_name())
    }

    fn command(&mut self, forms: &str) -> String {
        let form = self.rng.choice(forms.split(" § ").collect::<Vec<_>>()).unwrap();
        let slot = regex::Regex::new(r"([ =])([FDPNT])\b").unwrap();
        let fill = |found: &regex::Captures| {
            format!(
                "{}{}",
                &found[1],
                shlex::try_quote(&self.path(found[2].parse().unwrap())).unwrap()
            )
        };
        slot.replace_all(form, fill).into_owned()
    }
}

fn promises_are_kept(who: Who, has_overlay: bool, first_seed: u64) {
    let desk =
        Desk::in_memory(who).and_then(|it| if has_overlay { it.with_overlay() } else { Some(it) });
    let (Some(desk), [Some(_), Some(_), Some(_)]) =
        (desk, ["rsync", "setfacl", "setfattr"].map(find))
    else {
        return;
    };
    (!has_overlay).then(|| desk.world.write_program("bwrap", "exit 1"));
    let binary =
        std::env::var_os("XCHAT_UNDO_BINARY").map_or(desk.world.root.join("bin/xchat"), Into::into);
    let seeds = std::env::var("XCHAT_UNDO_SEEDS").unwrap_or("0..60".into());
    let [from, to] =
        <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|it| it.parse::<u64>().unwrap());
    let here = desk.world.work.join("here");
    let xchat = |arguments: &[&str]| run(desk.program(&binary).args(arguments).current_dir(&here));
    // For other commands and for everyday ones: how many changed the tree, and how many of those had the promise.
    let (mut counts, mut broken) = ([[0_u32; 2]; 2], Vec::new());
    for seed in from..to {
        desk.bash("chmod -R u+rwX .; rm -rf here out ../home/.local/share/xchat");
        let mut layout = Layout::grow(&here, desk.user, first_seed + seed);
        let is_everyday = seed % 3 == 0;
        let mut line = layout.command(if is_everyday { EVERYDAY } else { RARER });
        for _ in 0..if is_everyday { 0 } else { layout.rng.usize(..3) } {
            let (joint, forms) = (
                ["; ", " && ", " || "][layout.rng.usize(..5) / 2],
                [EVERYDAY, RARER][layout.rng.usize(..2)],
            );
            line += &format!("{joint}{}", layout.command(forms));
        }
        let before = desk.tree();
        desk.world.server.script([Reply::command(&line)]);
        let said = xchat(&["-y", "cmd", "go"]).stderr;
        let is_promised = said.contains("\nundo: yes");
        // With nothing said of undo, no file may be at stake.
        let is_unwarned = is_promised || !said.contains("\nundo: ");
        if before.difference(&desk.tree()).is_some() {
            counts[usize::from(is_everyday)][0] += 1;
            counts[usize::from(is_everyday)][1] += u32::from(is_promised);
            let undone = xchat(&["-y", "undo"]);
            let fault =
                before.difference(&desk.tree()).or((undone.code != 0).then(|| "it failed".into()));
            let tale = |fault| {
                format!("seed {seed}: {line}\n{said}{}{}{fault}\n", undone.stdout, undone.stderr)
            };
            broken.extend(fault.filter(|_| is_unwarned).map(tale));
        }
    }
    let [[other, other_promised], [everyday, everyday_promised]] = counts;
    say(&format!(
        "{} cases; promised for {everyday_promised} of {everyday} everyday changes, and {other_promised} of {other} others",
        to - from
    ));
    assert!(
        broken.is_empty(),
        "{} promises were broken:\n{}",
        broken.len(),
        broken[..broken.len().min(6)].join("\n")
    );
    assert!(
        everyday_promised * 100 >= everyday * 90 && other_promised * 100 >= other * 70 && other > 0
    );
}

#[test]
fn with_the_overlay_as_root() {
    promises_are_kept(Who::Root, true, 0);
}

#[test]
fn with_the_overlay_as_an_ordinary_user() {
    promises_are_kept(Who::Ordinary, true, 1 << 32);
}

#[test]
fn by_the_words_as_root() {
    promises_are_kept(Who::Root, false, 2 << 32);
}

#[test]
fn by_the_words_as_an_ordinary_user() {
    promises_are_kept(Who::Ordinary, false, 3 << 32);
}
