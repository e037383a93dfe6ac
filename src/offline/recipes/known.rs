//! Names that tell what they are, so that "restart nginx" and "switch to main" need no further word.

use std::path::Path;

use crate::os::git::Repository;
use crate::os::paths;
use crate::text::lists;

const USUAL_SERVICES: &str = "nginx apache2 httpd caddy haproxy mysql mysqld mariadb postgresql redis \
    redis-server mongod memcached elasticsearch rabbitmq-server docker containerd kubelet sshd cron crond \
    chrony chronyd NetworkManager bluetooth cups firewalld fail2ban postfix rsyslog php-fpm jenkins \
    grafana-server prometheus tomcat smbd dnsmasq";
const UNIT_FOLDERS: [&str; 3] =
    ["/etc/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"];
/// Units that are named after a word which means something else in a request.
const NO_SERVICES: &str = "sudo rc rescue emergency halt reboot poweroff kmod procps";
const USUAL_BRANCHES: &str = "main master develop trunk";

pub fn is_service(name: &str) -> bool {
    let is_here = |folder: &&str| Path::new(folder).join(format!("{name}.service")).exists();
    lists(USUAL_SERVICES, name)
        || name.ends_with(".service")
        || (!lists(NO_SERVICES, name) && UNIT_FOLDERS.iter().any(is_here))
}

pub fn is_branch(name: &str) -> bool {
    let repository = || Repository::around(&paths::working_dir().ok()?);
    lists(USUAL_BRANCHES, name)
        || repository().is_some_and(|it| it.refs("heads").iter().any(|branch| branch == name))
}
