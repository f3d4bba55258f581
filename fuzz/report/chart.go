package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"misfold/corpus"
)

// chart is a line over the time of hunting. Places are in percent of its area, from the top left.
type chart struct {
	Title   string
	Summary string // in words, for those who cannot see it
	Points  string
	X, Y    []tick
}

type tick struct {
	At    float64
	Label string
}

type point struct{ x, y float64 }

// charts are of throughput and of findings. A campaign from before timelines has none.
func (s Summary) charts() []chart {
	if len(s.Timeline) == 0 || s.Seconds <= 0 {
		return nil
	}
	found := []point{{}}
	for _, sample := range s.Timeline {
		found = append(found, point{sample.Seconds, found[len(found)-1].y}, point{sample.Seconds, float64(sample.Findings)})
	}
	return []chart{
		newChart("Programs a second", fmt.Sprintf("%.0f on average", s.rate()), throughput(s.Timeline, s.Seconds), s.Seconds),
		newChart("Distinct findings", fmt.Sprintf("%.0f in all", found[len(found)-1].y), found, s.Seconds),
	}
}

func (s Summary) rate() float64 {
	if s.Seconds <= 0 {
		return 0
	}
	return float64(s.Programs) / s.Seconds
}

// throughput is a step for each stretch of the timeline that is long enough to give a steady rate.
func throughput(timeline []corpus.Sample, seconds float64) (points []point) {
	const mostSteps = 80
	shortest := max(seconds/mostSteps, 1)
	var from corpus.Sample
	for i, to := range timeline {
		took, isLast := to.Seconds-from.Seconds, i == len(timeline)-1
		if took >= shortest && seconds-to.Seconds >= shortest || isLast && took > 0 {
			rate := float64(to.Programs-from.Programs) / took
			points, from = append(points, point{from.Seconds, rate}, point{to.Seconds, rate}), to
		}
	}
	return points
}

func newChart(title, summary string, points []point, seconds float64) chart {
	const ticks = 4
	c, highest := chart{Title: title, Summary: summary}, 1.0
	for _, p := range points {
		highest = max(highest, p.y)
	}
	step := max(roundUp(highest/ticks), 1)
	steps := math.Ceil(highest / step)
	for i := 0.0; i <= steps; i++ {
		c.Y = append(c.Y, tick{100 - 100*i/steps, grouped(int(i * step))})
	}
	unit, suffix := 1.0, "s"
	if seconds >= 4*3600 {
		unit, suffix = 3600, "h"
	} else if seconds >= 4*60 {
		unit, suffix = 60, "min"
	}
	for at, every := 0.0, roundUp(seconds/unit/(ticks+1)); at*unit <= seconds; at += every {
		c.X = append(c.X, tick{100 * at * unit / seconds, fmt.Sprintf("%.4g %s", at, suffix)})
	}
	places := make([]string, len(points))
	for i, p := range points {
		places[i] = fmt.Sprintf("%.2f,%.2f", 100*p.x/seconds, 100-100*p.y/(step*steps))
	}
	c.Points = strings.Join(places, " ")
	return c
}

// roundUp gives the next number that is 1, 2 or 5 times a power of ten.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, digit := range []float64{1, 2, 5} {
		if digit*power >= x {
			return digit * power
		}
	}
	return 10 * power
}

// grouped has commas between thousands.
func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func duration(seconds float64) string {
	switch d := time.Duration(seconds * float64(time.Second)); {
	case d >= time.Hour:
		return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
	case d >= time.Minute:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%.1f s", seconds)
}
