//! Which cluster, Docker daemon or cloud account a command would change, as local files tell.

use std::env;
use std::path::{Path, PathBuf};

use rust_i18n::t;
use yaml_rust2::{Yaml, YamlLoader};

use super::risk;
use crate::os::{fs, paths};
use crate::syntax::{Invocation, Script};
use crate::text::lists;

/// JSON is YAML too.
fn read(file: &Path) -> Yaml {
    let documents = YamlLoader::load_from_str(&fs::text_or_nothing(file));
    documents.ok().and_then(|it| it.into_iter().next()).unwrap_or(Yaml::Null)
}

fn text(value: &Yaml) -> Option<String> {
    value.as_str().filter(|it| !it.is_empty()).map(String::from)
}

struct Call<'a> {
    call: &'a Invocation,
    script: &'a Script,
}

impl Call<'_> {
    /// These programs' options may stand anywhere, also where the spec does not look for them.
    fn option(&self, names: &str) -> Option<String> {
        let words: Vec<_> = self.call.argument_texts().take_while(|word| *word != "--").collect();
        let value = |at: usize| match words[at].split_once('=') {
            Some((name, value)) => lists(names, name).then_some(value),
            None => words.get(at + 1).copied().filter(|_| lists(names, words[at])),
        };
        (0..words.len())
            .rev()
            .find_map(value)
            .or(self.call.values(&names.replace(' ', "|")).last().map(|it| &*it.text))
            .map(String::from)
    }

    fn variable(&self, name: &str) -> Option<String> {
        let assigned = self
            .script
            .bindings
            .iter()
            .rfind(|it| it.name == name)
            .and_then(|it| it.values.first());
        let words = self
            .script
            .invocations
            .iter()
            .filter(|it| it.is_among("env export"))
            .flat_map(|it| it.argument_texts());
        let exported = words.filter_map(|it| it.strip_prefix(name)?.strip_prefix('=')).last();
        let value = assigned
            .map(|it| &*it.text)
            .or(exported)
            .map(String::from)
            .or_else(|| env::var(name).ok());
        value.filter(|it| !it.is_empty())
    }

    fn folder(&self, variable: &str, usual: &str) -> PathBuf {
        paths::expand_home(&self.variable(variable).unwrap_or(usual.into()))
    }

    fn cluster(&self) -> Option<String> {
        let files = self
            .option("--kubeconfig")
            .or_else(|| self.variable("KUBECONFIG"))
            .unwrap_or("~/.kube/config".into());
        let configs: Vec<_> =
            files.split(':').map(|file| read(&paths::expand_home(file))).collect();
        let earlier = self.script.invocations.iter().take_while(|it| !std::ptr::eq(*it, self.call));
        let switch =
            earlier.filter(|it| it.has_argument("use-context") || it.name() == "kubectx").last();
        let context = (self.option("--context --kube-context"))
            .or_else(|| Some(switch?.argument_texts().last()?.to_owned()))
            .or_else(|| configs.iter().find_map(|it| text(&it["current-context"])))?;
        let mut contexts = configs.iter().filter_map(|it| it["contexts"].as_vec()).flatten();
        let own = contexts.find(|it| it["name"].as_str() == Some(&context));
        let namespace = match self.option("-n --namespace") {
            _ if self.call.has_argument("-A") || self.call.has_argument("--all-namespaces") => {
                "*".into()
            }
            named => {
                named.or_else(|| text(&own?["context"]["namespace"])).unwrap_or("default".into())
            }
        };
        Some(
            t!(
                "cluster: context %{context}, namespace %{namespace}",
                context = context,
                namespace = namespace
            )
            .into(),
        )
    }

    fn daemon(&self) -> Option<String> {
        // After the subcommand, these options mean other things.
        let own = self.call.words.iter().skip(1).collect::<Vec<_>>();
        let leading = own.chunks(2).take_while(|pair| pair[0].text.starts_with('-')).count();
        let is_given =
            leading > 0 || self.call.argument_texts().any(|it| it.starts_with("--context"));
        let name = is_given.then(|| self.option("--context -c -H --host")).flatten();
        let name = name
            .or_else(|| self.variable("DOCKER_HOST"))
            .or_else(|| self.variable("DOCKER_CONTEXT"));
        let name = name.or_else(|| text(&read(&self.folder("DOCKER_CONFIG", "~/.docker").join("config.json"))["currentContext"]));
        Some(t!("Docker daemon: %{name}", name = name.unwrap_or("default".into())).into())
    }

    fn target(&self) -> Option<String> {
        Some(
            match self.call.program() {
                "kubectl" | "helm" | "oc" if !self.call.has_argument("config") => {
                    return self.cluster();
                }
                "docker" | "docker-compose" if self.call.positional().next() != Some("context") => {
                    return self.daemon();
                }
                "aws" => {
                    let profile = self.option("--profile").or_else(|| self.variable("AWS_PROFILE"));
                    let by_key = self
                        .variable("AWS_ACCESS_KEY_ID")
                        .filter(|_| self.option("--profile").is_none());
                    t!(
                        "AWS profile: %{name}",
                        name = by_key
                            .map(|_| "$AWS_ACCESS_KEY_ID".into())
                            .or(profile)
                            .unwrap_or("default".into())
                    )
                }
                "gcloud" | "gsutil" => {
                    let folder = self.folder("CLOUDSDK_CONFIG", "~/.config/gcloud");
                    let active = self
                        .option("--configuration")
                        .or_else(|| self.variable("CLOUDSDK_ACTIVE_CONFIG_NAME"));
                    let active = active
                        .unwrap_or_else(|| fs::text_or_nothing(&folder.join("active_config")));
                    let settings = fs::text_or_nothing(
                        &folder.join(format!("configurations/config_{}", active.trim())),
                    );
                    let set = settings.lines().find_map(|it| {
                        Some(
                            it.strip_prefix("project")?.trim().strip_prefix('=')?.trim().to_owned(),
                        )
                    });
                    let project = self
                        .option("--project")
                        .or_else(|| self.variable("CLOUDSDK_CORE_PROJECT"))
                        .or(set)?;
                    t!("Google Cloud project: %{name}", name = project)
                }
                "az" => {
                    let profile = read(
                        &self.folder("AZURE_CONFIG_DIR", "~/.azure").join("azureProfile.json"),
                    );
                    let usual = || {
                        text(
                            &profile["subscriptions"]
                                .as_vec()?
                                .iter()
                                .find(|it| it["isDefault"].as_bool() == Some(true))?["name"],
                        )
                    };
                    t!(
                        "Azure subscription: %{name}",
                        name = self.option("--subscription").or_else(usual)?
                    )
                }
                _ => return None,
            }
            .into(),
        )
    }
}

pub fn of(script: &Script) -> Vec<String> {
    let acts = |call: &&Invocation| !call.is_elsewhere && !risk::only_looks(call, script);
    let known = script.invocations.iter().filter(|it| {
        lists("kubectl helm oc docker docker-compose aws gcloud gsutil az", it.program())
    });
    let mut targets: Vec<_> =
        known.filter(acts).filter_map(|call| Call { call, script }.target()).collect();
    targets.dedup();
    targets
}
