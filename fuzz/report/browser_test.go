package report

import (
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// phone shows the page at a phone's width with everything unfolded, and writes down what it sees.
const phone = `<!DOCTYPE html><iframe src="/page" width="340" height="700" onload="
const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
all('details').forEach(d => d.open = true);
const seen = {
  Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  Foreign: all('script, img, a, link').length,
  Titles: all('.finding summary b').map(e => e.textContent),
  Added: all('.added').map(e => e.textContent),
  Lines: all('polyline').map(e => e.getBoundingClientRect().width),
  Background: this.contentWindow.getComputedStyle(page.body).backgroundColor,
};
document.querySelector('output').textContent = JSON.stringify(seen);
"></iframe><output></output>`

type seen struct {
	Overflow, Foreign int
	Titles, Added     []string
	Lines             []float64
	Background        string
}

func TestThePageInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip(err)
	}
	pages := map[string]string{"/": phone, "/page": written(t, hostileCampaign(t).HTML), "/favicon.ico": ""}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, exists := pages[r.URL.Path]
		if !exists {
			t.Errorf("the page asks for %s", r.URL)
		}
		_, _ = io.WriteString(w, page)
	}))
	defer server.Close()

	light := look(t, chromium, server.URL)
	if light.Overflow != 0 || light.Foreign != 0 || len(light.Titles) != 3 || !strings.HasPrefix(light.Titles[0], asText+" in "+asText) ||
		len(light.Added) != 3 || light.Added[0] != "+new\n" || len(light.Lines) != 2 || light.Lines[0] < 150 {
		t.Errorf("%+v", light)
	}
	if dark := look(t, chromium, "--force-dark-mode", server.URL); dark.Background == light.Background {
		t.Errorf("the dark page is %s too", dark.Background)
	}
}

func look(t *testing.T, chromium string, args ...string) (s seen) {
	flags := []string{"--headless", "--dump-dom", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir()}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	dom, err := exec.CommandContext(t.Context(), chromium, append(flags, args...)...).Output()
	_, rest, _ := strings.Cut(string(dom), "<output>")
	answer, _, _ := strings.Cut(rest, "</output>")
	if err != nil || json.Unmarshal([]byte(html.UnescapeString(answer)), &s) != nil {
		t.Fatalf("%v\n%s", err, dom)
	}
	return s
}
