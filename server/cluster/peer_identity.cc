#include "server/cluster/peer_identity.h"

#include <openssl/crypto.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509.h>

#include <memory>

namespace playvane {
namespace {

constexpr int kTokenBytes = 32;

// Empty if `write` fails.
template <typename Write>
std::string PemOf(Write write) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> out(BIO_new(BIO_s_mem()), BIO_free);
  if (out == nullptr || write(out.get()) != 1) return "";
  char* data = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(out.get(), &data));
  return {data, size};
}

// It is valid at all times, so that no clock can break a cluster (RFC 5280, section 4.1.2.5).
bool SignItself(X509* certificate, EVP_PKEY* key) {
  X509_NAME* name = X509_get_subject_name(certificate);
  return X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                    reinterpret_cast<const unsigned char*>(kPeerName), -1, -1,
                                    0) == 1 &&
         X509_set_issuer_name(certificate, name) == 1 &&
         ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
         ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "19700101000000Z") == 1 &&
         ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") == 1 &&
         X509_set_pubkey(certificate, key) == 1 && X509_sign(certificate, key, EVP_sha256()) > 0;
}

}  // namespace

absl::StatusOr<PeerIdentity> PeerIdentity::Make() {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(X509_new(), X509_free);
  PeerIdentity identity{.token = std::string(kTokenBytes, '\0')};
  if (key != nullptr && certificate != nullptr && SignItself(certificate.get(), key.get())) {
    identity.certificate =
        PemOf([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()); });
    identity.key = PemOf([&](BIO* out) {
      return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
    });
  }
  if (identity.certificate.empty() || identity.key.empty() ||
      RAND_bytes(reinterpret_cast<unsigned char*>(identity.token.data()), kTokenBytes) != 1) {
    return absl::InternalError("OpenSSL could not make the peer port's certificate");
  }
  return identity;
}

bool PeerIdentity::Accepts(const std::string& offered) const {
  return offered.size() == token.size() &&
         CRYPTO_memcmp(offered.data(), token.data(), token.size()) == 0;
}

}  // namespace playvane
