package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/gatecrawl/gatecrawl/internal/demo"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, data []byte) string {
	name := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// selfSigned returns the files of a certificate for loopback, and of its key.
func selfSigned(t *testing.T) (certFile, keyFile string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	cert := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
}

// withOperator returns a server's options, and the .creds file of one of its users.
func withOperator(t *testing.T) (*server.Options, string) {
	operator, account, system, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	accounts := &server.MemAccResolver{}
	for _, key := range []nkeys.KeyPair{account, system} {
		claims := jwt.NewAccountClaims(must(key.PublicKey()))
		if key == account {
			claims.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit}
		}
		if err := accounts.Store(claims.Subject, must(claims.Encode(operator))); err != nil {
			t.Fatal(err)
		}
	}
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
	o := &server.Options{TrustedKeys: []string{must(operator.PublicKey())}, AccountResolver: accounts, SystemAccount: must(system.PublicKey())}
	return o, writeFile(t, must(jwt.FormatUserConfig(token, must(user.Seed()))))
}

func TestCredentialsAndTLS(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	withTLS := func(verify bool) *server.Options {
		config := must(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: verify}))
		return &server.Options{TLSConfig: config, TLSVerify: verify, TLSTimeout: 60}
	}
	operated, creds := withOperator(t)
	for _, tc := range []struct {
		name         string
		server       *server.Options
		right, wrong Options // their URLs lack the address
	}{
		{"a password", &server.Options{Username: "ann", Password: "hunter2"}, Options{URL: "nats://ann:hunter2@"}, Options{URL: "nats://ann:hunter3@"}},
		{"a token", &server.Options{Authorization: "hunter2"}, Options{URL: "nats://hunter2@"}, Options{URL: "nats://hunter3@"}},
		{"a credentials file", operated, Options{Credentials: creds}, Options{}},
		{"a private authority", withTLS(false), Options{URL: "tls://", CA: cert}, Options{URL: "tls://"}},
		{"a client certificate", withTLS(true), Options{URL: "tls://", CA: cert, Cert: cert, Key: key}, Options{URL: "tls://", CA: cert}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			tc.server.AuthTimeout = 60
			address := startServer(t, tc.server).Addr().String()
			tc.right.URL += address
			tc.wrong.URL += address
			if _, err := Connect(t.Context(), tc.wrong); err == nil || strings.Contains(err.Error(), "hunter") {
				t.Errorf("without it: got %v", err)
			}
			startWorker(t, tc.right, WorkerOptions{})
			if got := run(t, connect(t, tc.right), shopPlan(t, demo.NewShop(5, 1))); got.err != nil || len(got.rows) != 5 {
				t.Errorf("got %d rows, %v", len(got.rows), got.err)
			}
		})
	}
}

func TestConnectSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	address := startPlainServer(t, &server.Options{}).Addr().String()
	for _, tc := range []struct{ name, url, want string }{
		{"no JetStream", address, "--jetstream"},
		{"TLS is asked for and not offered", "tls://" + address, "secure connection"},
		{"a password that needs escaping", "nats://ann:hunter%zz@" + address, "percent-encode"},
		{"a password with a slash", "nats://ann:hunter/2@" + address, "percent-encode"},
	} {
		if _, err := Connect(t.Context(), Options{URL: tc.url}); err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: got %v, want %q", tc.name, err, tc.want)
		}
	}
}
