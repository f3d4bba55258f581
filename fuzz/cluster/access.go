package cluster

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/nats-io/nats.go"
)

// Access says how to reach a fleet. Secrets are only ever read from files.
type Access struct {
	NATS       string // the URLs of a server, with commas between them
	Fleet      string // keeps the hunts on one server apart
	SecretFile string // holds a token, or the password of User
	User       string
	Creds      string // a NATS credentials file
	TLSCert    string // of the embedded server, or else of this client
	TLSKey     string
	TLSCA      string
}

func (a Access) validate() error {
	switch {
	case !isName(a.Fleet):
		return errors.New("--fleet takes up to 64 letters, digits, - and _")
	case (a.TLSCert == "") != (a.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case a.User != "" && a.SecretFile == "":
		return errors.New("--user needs its password in --secret-file")
	}
	return nil
}

// secret is empty if there is no file. It drops what editors add around a line.
func (a Access) secret() (string, error) {
	if a.SecretFile == "" {
		return "", nil
	}
	text, err := os.ReadFile(a.SecretFile)
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err == nil && len(text) == 0 {
		err = fmt.Errorf("%s is empty", a.SecretFile)
	}
	if err != nil {
		return "", fmt.Errorf("--secret-file: %w", err)
	}
	return string(text), nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// isRemote reports whether any of the URLs is of another machine. Its errors do not repeat a URL, which may hold a secret.
func (a Access) isRemote() (remote bool, _ error) {
	for text := range strings.SplitSeq(a.NATS, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		switch u, err := url.Parse(text); {
		case strings.Contains(text, "@"):
			return false, errors.New("--nats: a secret in a URL shows in the list of processes; put it in --secret-file")
		case err != nil || u.Hostname() == "" || u.Scheme != "nats" && u.Scheme != "tls":
			return false, errors.New("--nats takes a URL such as nats://localhost:4222")
		case !isLoopback(u.Hostname()):
			remote = true
		}
	}
	return remote, nil
}

// clientOptions insist on credentials and TLS unless the server is on this machine.
func (a Access) clientOptions() ([]nats.Option, error) {
	remote, err := a.isRemote()
	if err = cmp.Or(err, a.validate()); err != nil {
		return nil, err
	} else if remote && a.SecretFile == "" && a.Creds == "" && a.TLSCert == "" {
		return nil, errors.New("--nats: a server on another machine needs credentials: --secret-file, --creds or --tls-cert")
	}
	options, err := a.credentials()
	if remote {
		options = append(options, nats.Secure(&tls.Config{MinVersion: tls.VersionTLS12}))
	} else {
		options = append(options, nats.IgnoreDiscoveredServers()) // they may be anywhere
	}
	if a.TLSCA != "" {
		options = append(options, nats.RootCAs(a.TLSCA))
	}
	if a.TLSCert != "" {
		options = append(options, nats.ClientCert(a.TLSCert, a.TLSKey))
	}
	return options, err
}

func (a Access) credentials() ([]nats.Option, error) {
	switch secret, err := a.secret(); {
	case a.Creds != "":
		return []nats.Option{nats.UserCredentials(a.Creds)}, err
	case a.User != "":
		return []nats.Option{nats.UserInfo(a.User, secret)}, err
	default:
		return []nats.Option{nats.Token(secret)}, err
	}
}

// connect makes a connection that comes back by itself after any break.
func connect(urls string, options []nats.Option, log func(string)) (*nats.Conn, error) {
	conn, err := nats.Connect(urls, append(options, nats.Name("misfold"), nats.Timeout(patience), nats.MaxReconnects(-1), nats.ReconnectWait(heartbeat),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log(err.Error()) }))...)
	if err != nil {
		return nil, fmt.Errorf("cannot join %s: %w", urls, err)
	}
	return conn, nil
}
