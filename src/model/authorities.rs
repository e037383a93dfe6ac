//! Whom `ca_file` trusts: the authorities in it, and any server that shows a certificate from it as its own.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, SignatureScheme};
use rustls_platform_verifier::Verifier;
use x509_cert::der::Decode;
use x509_cert::ext::pkix::SubjectAltName;

use crate::error::{Error, Result};
use crate::os::fs;

type Verdict<T> = Result<T, rustls::Error>;

/// A plain `openssl req -x509` marks its certificate as an authority's, which rustls refuses in a server.
#[derive(Debug)]
struct WithOwnCertificates {
    usual: Verifier,
    own: Vec<CertificateDer<'static>>,
}

#[allow(
    deprecated,
    reason = "it only lacks post-quantum key exchange, and is far smaller than aws-lc"
)]
pub fn cryptography() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn trusting(path: &Path) -> Result<ClientConfig> {
    let read = fs::open_regular(path).and_then(|file| fs::read_limited(&file, 16));
    let pem = read.map_err(|error| {
        Error::io("read", path, &error).hint("Check ca_file in the provider's section.")
    })?;
    let own: Vec<_> = CertificateDer::pem_slice_iter(&pem).flatten().collect();
    let config = |own: Vec<_>| -> Verdict<_> {
        let cryptography = Arc::new(cryptography());
        let usual = Verifier::new_with_extra_roots(own.clone(), Arc::clone(&cryptography))?;
        let builder = ClientConfig::builder_with_provider(cryptography)
            .with_safe_default_protocol_versions()?;
        let verifier = Arc::new(WithOwnCertificates { usual, own });
        Ok(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth())
    };
    Some(own).filter(|own| !own.is_empty()).and_then(|own| config(own).ok()).ok_or_else(|| {
        Error::failed(format!("{} holds no certificate", path.display()))
            .hint("ca_file takes a file in PEM format.")
    })
}

/// As curl does: it must be in date, and name the host, in its common name if it has no other names.
fn check_own(shown: &CertificateDer<'_>, host: &ServerName<'_>, now: UnixTime) -> Verdict<()> {
    let certificate =
        x509_cert::Certificate::from_der(shown).map_err(|_| CertificateError::BadEncoding)?;
    let (fields, now) = (certificate.tbs_certificate(), now.as_secs());
    let validity = fields.validity();
    if now < validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    } else if now > validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    let common = fields.subject().common_name().ok().flatten();
    let is_common_name =
        common.is_some_and(|name| name.value().eq_ignore_ascii_case(&host.to_str()));
    match fields.get_extension::<SubjectAltName>() {
        Ok(None) if is_common_name => Ok(()),
        _ => rustls::client::verify_server_name(&ParsedCertificate::try_from(shown)?, host),
    }
}

impl ServerCertVerifier for WithOwnCertificates {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        match self.own.iter().any(|own| own == shown) {
            true => check_own(shown, host, now).map(|()| ServerCertVerified::assertion()),
            false => self.usual.verify_server_cert(shown, intermediates, host, ocsp, now),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        self.usual.verify_tls12_signature(message, shown, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        self.usual.verify_tls13_signature(message, shown, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
