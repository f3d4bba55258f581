package cluster

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
)

// shortestSecret keeps guessing out of reach on an open address.
const shortestSecret = 16

// serverOptions are for an address such as 4222, :4222 or 0.0.0.0:4222. With no host it is loopback, and port 0 is any free one.
func (a Access) serverOptions(address string) (*server.Options, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, digits, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return nil, errors.New("--serve takes a port, or an address and a port, such as 4222 or 0.0.0.0:4222")
	}
	const largestPayload, queueMemory = 8 << 20, 1 << 30
	options := &server.Options{Host: cmp.Or(host, "127.0.0.1"), Port: cmp.Or(int(port), server.RANDOM_PORT), NoSigs: true,
		MaxPayload: largestPayload, JetStream: true, JetStreamMaxMemory: queueMemory, JetStreamMaxStore: 1}
	secret, err := a.secret()
	switch err = cmp.Or(a.validate(), err); {
	case err != nil:
		return nil, err
	case a.Creds != "" || a.TLSCA != "":
		return nil, errors.New("--creds and --tls-ca are for --nats; --serve takes --secret-file, --tls-cert and --tls-key")
	case !isLoopback(options.Host) && (len(secret) < shortestSecret || a.TLSCert == ""):
		return nil, fmt.Errorf("--serve: an address other than loopback needs --tls-cert, --tls-key, and a --secret-file of %d characters or more", shortestSecret)
	case a.User != "":
		options.Username, options.Password = a.User, secret
	default:
		options.Authorization = secret
	}
	if a.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(a.TLSCert, a.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert, --tls-key: %w", err)
		}
		options.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
		options.TLSTimeout, options.AuthTimeout = patience.Seconds(), 2*patience.Seconds()
	}
	return options, nil
}

// embedded is a server in this process. Its queue is in memory, though JetStream insists on a folder.
type embedded struct {
	*server.Server
	dir string
}

func startServer(options *server.Options, dir string) (*embedded, error) {
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	options.StoreDir = dir
	s, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("--serve: %w", err)
	}
	e, log := &embedded{s, dir}, &fatalLog{}
	s.SetLogger(log, false, false)
	if s.Start(); log.err == nil && s.ReadyForConnections(patience) {
		return e, nil
	}
	e.stop()
	return nil, fmt.Errorf("--serve: %w", cmp.Or(log.err, errors.New("the server does not start")))
}

func (e *embedded) stop() {
	e.Shutdown()
	e.WaitForShutdown()
	_ = os.RemoveAll(e.dir) // or else the next start does
}

// fatalLog keeps the reason why a server cannot start, and drops all else.
type fatalLog struct{ err error }

func (l *fatalLog) Fatalf(format string, args ...any) { l.err = fmt.Errorf(format, args...) }
func (*fatalLog) Errorf(string, ...any)               {}
func (*fatalLog) Warnf(string, ...any)                {}
func (*fatalLog) Noticef(string, ...any)              {}
func (*fatalLog) Debugf(string, ...any)               {}
func (*fatalLog) Tracef(string, ...any)               {}
