package main

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"misfold/corpus"
)

// asProgram makes this executable behave as misfold-fleet.
const asProgram = "MISFOLD_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// program is a running misfold-fleet.
type program struct {
	*exec.Cmd
	t   *testing.T
	log *bufio.Scanner
}

func start(t *testing.T, line string) program { return startCopy(t, os.Args[0], line) }

func startCopy(t *testing.T, executable, line string) program {
	cmd := exec.CommandContext(t.Context(), executable, strings.Fields(line)...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	p := program{cmd, t, bufio.NewScanner(must(cmd.StderrPipe()))}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	const stuck = 3 * time.Minute
	watchdog := time.AfterFunc(stuck, p.kill)
	t.Cleanup(func() { watchdog.Stop(); _ = cmd.Wait() })
	return p
}

func (p program) kill() { _ = p.Process.Kill() }

// await reads the log up to a line with some text, and gives the rest of that line.
func (p program) await(text string) string {
	p.t.Helper()
	for p.log.Scan() {
		p.t.Log(p.log.Text())
		if _, rest, found := strings.Cut(p.log.Text(), text); found {
			return rest
		}
	}
	p.t.Fatalf("%v never said %q", p.Args[1:], text)
	return ""
}

func (p program) ends(statuses ...int) {
	p.t.Helper()
	for p.log.Scan() {
		p.t.Log(p.log.Text())
	}
	if err := p.Wait(); !slices.Contains(statuses, p.ProcessState.ExitCode()) {
		p.t.Fatalf("%v: %v, want an exit status of %v", p.Args[1:], err, statuses)
	}
}

// record is what two campaigns of the same programs must agree on.
type record struct {
	Counts         corpus.Counts
	Faults, Inputs []string
}

func recordOf(dir string) record {
	store := corpus.Store{Dir: dir}
	r := record{Counts: must(store.Progress()).Counts, Inputs: must(store.InputNames())}
	for _, f := range must(store.Findings()) {
		r.Faults = append(r.Faults, f.ID())
	}
	return r
}

func awaitRecord(t *testing.T, dir string, ready func(record) bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !ready(recordOf(dir)); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the campaign stays at %+v", recordOf(dir))
		}
	}
}

const planted = "hunt --seed 1 --targets none --passes instcombine --plant fcmp-undef"

func TestAFleetLosesAWorkerAndItsCoordinatorAndNothingElse(t *testing.T) {
	t.Parallel()
	const programs = 1920 // enough that later rounds mutate what other workers kept
	alone, together := t.TempDir(), t.TempDir()
	hunt := func(dir string, count int, flags string) program {
		return start(t, fmt.Sprintf("%s --count %d --out %s %s", planted, count, dir, flags))
	}
	hunt(alone, programs, "-j 1").ends(1)

	coordinator := hunt(together, programs, "--serve 0 --remote-only")
	url := coordinator.await("serving the fleet at ")
	// A worker that is at work holds jobs. Until JetStream takes them back, the hunt cannot reach its end.
	doomed := start(t, "worker -j 1 --nats "+url)
	awaitRecord(t, together, func(r record) bool { return len(r.Inputs) > 0 })
	must(0, doomed.Process.Signal(syscall.SIGSTOP))
	workers := []program{start(t, "worker -j 1 --nats "+url), start(t, "worker -j 1 --nats "+url)}
	for _, worker := range workers {
		worker.await("joined the hunt")
	}
	doomed.kill()
	awaitRecord(t, together, func(r record) bool { return r.Counts.Programs > 0 })
	coordinator.kill()
	coordinator.ends(-1)

	done := recordOf(together).Counts.Programs
	if done == programs {
		t.Fatal("the hunt was over before its coordinator could be killed")
	}
	coordinator = hunt(together, programs-done, "--remote-only --serve "+strings.TrimPrefix(url, "nats://"))
	coordinator.ends(0, 1) // the first run may have had all the failures
	if got, want := recordOf(together), recordOf(alone); !reflect.DeepEqual(got, want) || len(want.Faults) == 0 {
		t.Errorf("the fleet: %+v\none machine: %+v", got, want)
	}
	for _, worker := range workers {
		must(0, worker.Process.Signal(syscall.SIGTERM))
		worker.ends(0)
	}
}

func existingServer(t *testing.T) (url string) {
	s := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir()}))
	if s.Start(); !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server does not start")
	}
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	return s.ClientURL()
}

func TestAnInterruptedWorkerLeavesItsJobsToAnother(t *testing.T) {
	t.Parallel()
	const programs = 1920
	dir := t.TempDir()
	coordinator := start(t, fmt.Sprintf("%s --count %d --out %s --serve 0 --remote-only", planted, programs, dir))
	url := coordinator.await("serving the fleet at ")
	first := start(t, "worker -j 1 --nats "+url)
	awaitRecord(t, dir, func(r record) bool { return len(r.Inputs) > 0 })
	must(0, first.Process.Signal(os.Interrupt))
	first.ends(0)
	start(t, "worker -j 1 --nats "+url)
	coordinator.ends(1)
	if got := recordOf(dir).Counts.Programs; got != programs {
		t.Errorf("%d programs are counted", got)
	}
}

func TestHuntsOnOneServerDoNotMix(t *testing.T) {
	t.Parallel()
	url, clean := existingServer(t), t.TempDir()
	hunt := "hunt --seed 1 --targets none --remote-only --nats " + url
	first := start(t, hunt+" --count 48 --out "+clean)
	first.await("waiting for workers")
	twin := start(t, hunt+" --out "+t.TempDir())
	twin.await("give this one its own --fleet")
	twin.ends(2)

	start(t, "worker -j 1 --fleet other --nats "+url)
	start(t, planted+" --first --fleet other --remote-only --nats "+url+" --out "+t.TempDir()).ends(1)
	if r := recordOf(clean); r.Counts.Programs > 0 {
		t.Errorf("with no worker of its own: %+v", r)
	}
	start(t, "worker -j 1 --nats "+url)
	first.ends(0)
	if r := recordOf(clean); r.Counts.Programs != 48 || r.Faults != nil {
		t.Errorf("%+v", r)
	}
}

func TestAnotherBuildIsRefused(t *testing.T) {
	t.Parallel()
	other := filepath.Join(t.TempDir(), "other")
	must(0, exec.Command("sh", "-c", `cp "$0" "$1" && echo >>"$1"`, os.Args[0], other).Run())
	coordinator := start(t, "hunt --targets none --serve 0 --remote-only --out "+t.TempDir())
	worker := startCopy(t, other, "worker --nats "+coordinator.await("serving the fleet at "))
	worker.await("refused: the hunt's build of misfold is")
	worker.ends(2)
	coordinator.await("is refused: the hunt's build")
}

func write(t *testing.T, data []byte) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	return must(path, os.WriteFile(path, data, 0o600))
}

func selfSigned(t *testing.T) (cert, key string) {
	private := ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:ed25519.SeedSize])
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))
	return write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		write(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}))
}

func TestOnlyWorkersWithTheSecretJoinOverTLS(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	secret := rand.Text()
	coordinator := start(t, fmt.Sprintf("hunt --targets none --count 24 --serve 0 --remote-only --tls-cert %s --tls-key %s --secret-file %s --out %s",
		cert, key, write(t, []byte(secret)), t.TempDir()))
	worker := "worker -j 1 --nats " + coordinator.await("serving the fleet at ")
	asSavedOnWindows := write(t, []byte("\ufeff"+secret+"\r\n"))
	for flags, complaint := range map[string]string{
		" --tls-ca " + cert:                           "Authorization Violation",
		" --tls-ca " + cert + " --secret-file " + key: "Authorization Violation",
		" --secret-file " + asSavedOnWindows:          "certificate",
	} {
		stranger := start(t, worker+flags)
		stranger.await(complaint)
		stranger.ends(2)
	}
	start(t, worker+" --tls-ca "+cert+" --secret-file "+asSavedOnWindows)
	coordinator.ends(0)
}
