//! The package that holds a missing program or module, and how this machine installs it.

use crate::offline::fix::edit::Found;
use crate::offline::fix::scene::exists;
use crate::offline::fix::suspect::Suspect;
use crate::offline::fix::tables;
use crate::text::slips;
use crate::text::{is_variable_name, lists};

fn manager(call: &Suspect<'_>) -> Option<&'static str> {
    tables::words("system", "managers").find(|name| call.scene.machine.is_installed(name))
}

/// The command that installs `package`, up to the package's name.
pub fn installer(call: &Suspect<'_>, package: &str, found: &mut Found) -> Option<()> {
    let manager = manager(call).filter(|_| !package.contains(['/', ':']))?;
    let sudo = if manager != "brew" && call.scene.machine.can_sudo() { "sudo " } else { "" };
    let verb = tables::words(manager, "installs").next()?;
    found.set_code("install", &format!("{sudo}{manager} {verb}"));
    Some(())
}

pub fn of_program(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let name = &call.program().text;
    let package = tables::value(manager(call)?, "package", name)
        .or_else(|| tables::value("program", "package", name));
    package.filter(|package| !package.is_empty()).map(|package| found.set("package", package))
}

/// Only well-known modules: anybody can publish a package under a mistyped or private name.
pub fn of_module(call: &Suspect<'_>, module: &str, found: &mut Found) -> Option<()> {
    let is_local = |name: String| call.locate(&name).is_some_and(|path| exists(&path));
    if !is_variable_name(module) || is_local(module.to_owned()) || is_local(format!("{module}.py"))
    {
        return None;
    }
    found.set("package", tables::value("python", "module", module)?);
    let interpreter = if call.name() == "python" { &call.program().written } else { "python3" };
    found.set_code("python", interpreter);
    Some(())
}

/// `python -m` with a slip in the name of a well-known module.
pub fn near_module(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = call.value("-m")?;
    let meant = slips::meant(&word.text, tables::words("python", "runnable"), slips::NEIGHBOUR)?;
    let is_local = exists(&call.path(word)?) || exists(&call.locate(&format!("{}.py", word.text))?);
    (!is_local).then(|| found.replace(word, meant))
}

/// An install or a removal, with any `sudo` before it, as this system's own manager takes it.
pub fn other_manager(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let mut words = call
        .invocation
        .argument_words()
        .iter()
        .filter(|it| !lists("-y --yes --noconfirm --needed --no-cache", &it.text));
    let key = match words.next()?.text.as_str() {
        "install" | "add" | "in" | "-S" | "-Sy" => "installs",
        "remove" | "uninstall" | "del" | "rm" | "-R" | "-Rs" | "-Rns" => "removes",
        _ => return None,
    };
    let packages: Vec<_> = words.map(|word| word.written.as_str()).collect();
    let (manager, sudo) =
        (manager(call)?, call.earlier.last().filter(|it| it.is_wrapper && it.name() == "sudo"));
    let as_root = if manager != "brew" && call.scene.machine.can_sudo() { "sudo " } else { "" };
    found.mark = Some(sudo.map_or(call.span().start, |it| it.words[0].span.start)..call.span().end);
    found.set_code(
        "new",
        &format!(
            "{as_root}{manager} {} {}",
            tables::words(manager, key).next()?,
            packages.join(" ")
        ),
    );
    (!packages.is_empty() && packages.iter().all(|it| !it.starts_with('-'))).then_some(())
}
