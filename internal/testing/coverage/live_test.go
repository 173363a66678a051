package coverage_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/site"
)

const inventoryFile = "testdata/wordpress-7.1.txt"

var update = flag.Bool("update", false, "rewrite "+inventoryFile+" from the live site")

type exerciseFunc = func(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site)

// An area is the part of the API that one package serves.
type area struct {
	bindings  []coverage.Binding
	exercises map[string]exerciseFunc
}

var areas = map[string]*area{}

func areaNamed(name string) *area {
	if areas[name] == nil {
		areas[name] = &area{exercises: map[string]exerciseFunc{}}
	}
	return areas[name]
}

// bind gives an area its routes and their types. The area's own exercises must cover them.
func bind(area string, bindings ...coverage.Binding) {
	areaNamed(area).bindings = append(areaNamed(area).bindings, bindings...)
}

// exercise adds the subtest TestLiveCoverage/area/name.
func exercise(area, name string, run exerciseFunc) {
	if areaNamed(area).exercises[name] != nil {
		panic("two exercises are named " + area + "/" + name)
	}
	areaNamed(area).exercises[name] = run
}

func allBindings() (all []coverage.Binding) {
	for _, name := range slices.Sorted(maps.Keys(areas)) {
		all = append(all, areas[name].bindings...)
	}
	return all
}

func readInventory(t *testing.T) coverage.Inventory {
	t.Helper()
	return coverage.ParseInventory(string(expect.Must(os.ReadFile(inventoryFile))(t)))
}

func TestLiveCoverage(t *testing.T) {
	wp := livewp.Main(t)
	wp.Plugin(t, coverage.Plugin)
	index := expect.Must(liveclient.Admin(t, wp).Indexes.Get(t.Context(), site.IncludeSchemas()))(t)
	recorder := coverage.NewRecorder(index.Routes, allBindings())
	client := liveclient.Admin(t, wp, func(b *wordpress.Bootstrapper) { b.WithMiddleware(recorder.Middleware) })

	isInventoried := wp.AtLeast("7.1") && !wp.AtLeast("7.2")
	t.Run("inventory", func(t *testing.T) {
		if !isInventoried {
			t.Skip("the inventory is of WordPress 7.1")
		}
		live := recorder.Inventory().String()
		if *update {
			expect.NoError(t, os.WriteFile(inventoryFile, []byte(live), 0o600))
		}
		expect.Equal(t, inventoryFile, readInventory(t).String(), live)
	})
	inventory := readInventory(t)
	reportGaps := func(t *testing.T, routes []string) {
		for _, route := range routes {
			for _, gap := range recorder.Gaps(route) {
				switch {
				case gap.Excuse != "":
					t.Logf("%s (left so: %s)", gap, gap.Excuse)
				case inventory.Requires(gap, wp.AtLeast("7.2")):
					t.Error(gap)
				default:
					t.Logf("%s (in WordPress %s but not 7.1)", gap, wp.Version)
				}
			}
		}
	}

	for _, name := range slices.Sorted(maps.Keys(areas)) {
		t.Run(name, func(t *testing.T) {
			area := areas[name]
			for _, name := range slices.Sorted(maps.Keys(area.exercises)) {
				t.Run(name, func(t *testing.T) {
					t.Cleanup(func() {
						for _, warning := range recorder.Warnings() {
							t.Errorf("warning: %s", warning)
						}
					})
					area.exercises[name](t, client, wp)
				})
			}
			t.Run("complete", func(t *testing.T) {
				reportGaps(t, area.routes(wp))
				if isInventoried {
					area.reportIdleExceptions(t, recorder)
				}
			})
		})
	}
	t.Run("unbound", func(t *testing.T) {
		for _, route := range recorder.Unbound() {
			if inventory.HasRoute(route) {
				t.Errorf("%s: no area binds it", route)
			} else {
				t.Logf("%s: no area binds it (in WordPress %s but not 7.1)", route, wp.Version)
			}
		}
	})
}

// routes returns the area's routes that should work on the site.
func (a *area) routes(wp *livewp.Site) (routes []string) {
	for _, binding := range a.bindings {
		if binding.Since == "" || wp.AtLeast(binding.Since) {
			routes = append(routes, binding.Routes...)
		}
	}
	slices.Sort(routes)
	return slices.Compact(routes)
}

// reportIdleExceptions fails on a waiver that excuses nothing, and so could only hide a later gap.
func (a *area) reportIdleExceptions(t *testing.T, recorder *coverage.Recorder) {
	t.Helper()
	for _, binding := range a.bindings {
		idle := maps.Clone(binding.Except)
		for _, route := range binding.Routes {
			for _, gap := range recorder.Gaps(route) {
				delete(idle, gap.Name)
			}
		}
		for name := range idle {
			t.Errorf("%s: the exception for %q excuses nothing", binding.Routes[0], name)
		}
	}
}

func TestInventoryHasEveryOperation(t *testing.T) {
	const core, clientSideMedia = 211, 2 // the two are sideload and finalize
	expect.Equal(t, "operations", readInventory(t).Operations(), core+clientSideMedia)
}

func TestBindingsNameRealRoutes(t *testing.T) {
	inventory := readInventory(t)
	for _, binding := range allBindings() {
		for _, route := range binding.Routes {
			if !inventory.HasRoute(route) {
				t.Errorf("%s is bound, but %s has no such route", route, inventoryFile)
			}
		}
	}
}
