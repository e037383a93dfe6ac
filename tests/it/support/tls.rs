//! TLS in front of the scripted server, under an authority of its own, and a proxy that tunnels to it.

use std::io::{self, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::server::read_request;

/// No resolver knows this name, so only a proxy can reach it.
pub const FAR_HOST: &str = "llm.invalid";

pub struct Front {
    pub port: u16,
    /// Takes `CONNECT`, and then answers as the front itself, whatever the host.
    pub proxy_port: u16,
    /// In PEM format.
    pub authority: String,
}

impl Front {
    pub fn start(behind: u16) -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "test authority");
        let authority =
            CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let (key, names) =
            (KeyPair::generate().unwrap(), ["127.0.0.1", FAR_HOST].map(String::from));
        let certificate =
            CertificateParams::new(names).unwrap().signed_by(&key, &authority).unwrap();
        Self::showing(&certificate, &key, authority.pem(), behind)
    }

    /// As a plain `openssl req -x509` makes it, which is as an authority's.
    pub fn self_signed(
        behind: u16,
        common_name: &str,
        other_name: Option<&str>,
        last_year: i32,
    ) -> Self {
        let mut own = CertificateParams::new(Vec::from_iter(other_name.map(String::from))).unwrap();
        (own.is_ca, own.not_after) =
            (IsCa::Ca(BasicConstraints::Unconstrained), rcgen::date_time_ymd(last_year, 1, 1));
        own.distinguished_name.push(DnType::CommonName, common_name);
        let key = KeyPair::generate().unwrap();
        let certificate = own.self_signed(&key).unwrap();
        Self::showing(&certificate, &key, certificate.pem(), behind)
    }

    fn showing(
        certificate: &rcgen::Certificate,
        key: &KeyPair,
        authority: String,
        behind: u16,
    ) -> Self {
        #[allow(deprecated, reason = "it is the one that xchat is built with")]
        let config =
            ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(
                    vec![certificate.der().clone()],
                    PrivateKeyDer::Pkcs8(key.serialize_der().into()),
                );
        let config = Arc::new(config.unwrap());
        let [port, proxy_port] = [false, true].map(|is_proxy| {
            let (listener, config) =
                (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::clone(&config));
            let port = listener.local_addr().unwrap().port();
            thread::spawn(move || {
                for client in listener.incoming().flatten() {
                    let _ = relay(client, is_proxy, Arc::clone(&config), behind);
                }
            });
            port
        });
        Self { port, proxy_port, authority }
    }
}

fn relay(
    mut client: TcpStream,
    is_proxy: bool,
    config: Arc<ServerConfig>,
    behind: u16,
) -> io::Result<()> {
    if is_proxy {
        read_request(&mut BufReader::new(&client))?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    }
    let mut secure = StreamOwned::new(ServerConnection::new(config).unwrap(), client);
    let (head, body) = read_request(&mut BufReader::new(&mut secure))?;
    let (mut server, mut answer) = (TcpStream::connect(("127.0.0.1", behind))?, Vec::new());
    server.write_all(&[head.as_bytes(), &body].concat())?;
    server.read_to_end(&mut answer)?;
    secure.write_all(&answer)?;
    secure.conn.send_close_notify();
    secure.flush()
}
