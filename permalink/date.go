package permalink

import (
	"fmt"
	"strings"
	"time"

	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// day is a year, month or day: the parts that it lacks are 0.
type day struct{ year, month, day int }

// period returns the exclusive bounds of the date that an address names, or zero times.
func (r *resolver) period(v view, inPath bool) (after, before time.Time, err error) {
	d, yearLast := v.dateInQuery(), false
	if d.year == 0 && inPath {
		d, yearLast = v.dateInPath()
	}
	swapped := day{d.year, d.day, d.month}
	if yearLast && d.month > 12 {
		d, yearLast = swapped, false
	}
	if d.year == 0 || d.month > 12 || d.day > 31 {
		return after, before, nil
	}
	index, err := r.index()
	if err != nil {
		return after, before, err
	}
	zone, err := index.Location()
	if err != nil {
		return after, before, err
	}
	if after, before = d.bounds(zone); !yearLast || d.day == 0 || d.day > 12 {
		return after, before, nil
	}
	// Only the link of a post shows whether the month or the day comes first.
	listed, err := posts.New(r.client).List(r.ctx, posts.Query{After: after, Before: before, PerPage: 1}, append(r.opts, rest.Fields("id", "link"))...)
	if err == nil && (len(listed.Items) == 0 || !strings.Contains(listed.Items[0].Link, fmt.Sprintf("/%02d/%02d/%d", d.month, d.day, d.year))) {
		after, before = swapped.bounds(zone)
	}
	return after, before, err
}

func (d day) bounds(zone *time.Location) (after, before time.Time) {
	start := time.Date(d.year, time.Month(max(d.month, 1)), max(d.day, 1), 0, 0, 0, 0, zone)
	switch after = start.Add(-time.Second); {
	case d.day != 0:
		return after, start.AddDate(0, 0, 1)
	case d.month != 0:
		return after, start.AddDate(0, 1, 0)
	}
	return after, start.AddDate(1, 0, 0)
}

func (v view) dateInQuery() day {
	if m := v.query.Get("m"); number(m) != 0 && (len(m) == 4 || len(m) == 6 || len(m) == 8) {
		m += "0000"
		return day{int(number(m[:4])), int(number(m[4:6])), int(number(m[6:8]))}
	}
	return day{int(v.number("year")), int(v.number("monthnum")), int(v.number("day"))}
}

// dateInPath reads the numbers that end the path. With the year last, it takes the first for the month.
func (v view) dateInPath() (d day, yearLast bool) {
	var others []int
	for back := 0; back < 3 && number(v.last(back)) != 0; back++ {
		switch n := int(number(v.last(back))); {
		case len(v.last(back)) == 4 && d.year == 0:
			d.year, yearLast = n, back == 0
		case len(v.last(back)) <= 2:
			others = append([]int{n}, others...)
		}
	}
	others = append(others, 0, 0)
	d.month, d.day = others[0], others[1]
	return d, yearLast && d.month != 0
}

// requirePosts does what WordPress does for a date or a later page: without posts, it is missing.
// The site's page size is not public, so a page counts if it would exist at any size.
func (r *resolver) requirePosts(t *Target) error {
	query, total := t.Query, 0
	query.Page, query.PerPage = 1, 1
	for _, route := range t.Lists {
		listed, err := posts.Of[posts.Post](r.client, route).List(r.ctx, query, append(r.opts, rest.Fields("id"))...)
		if err != nil {
			return err
		}
		if len(listed.Items) == 0 {
			continue
		}
		if total += listed.Total; total >= t.Page || listed.Total < 1 { // the site may hide its totals
			return nil
		}
	}
	return rest.ErrNotFound
}
