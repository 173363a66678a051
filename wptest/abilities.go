package wptest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

const (
	abilitiesNamespace = "wp-abilities/v1"
	abilitiesRoute     = "/" + abilitiesNamespace + "/abilities"
	categoriesRoute    = "/" + abilitiesNamespace + "/categories"
)

// Ability is an action offered through the Abilities API.
type Ability struct {
	// Name has the form "namespace/name".
	Name               string
	Label, Description string
	// Category is "site" by default. A new one is created.
	Category string
	// ReadOnly abilities run by GET, those both Destructive and Idempotent by DELETE, the rest by POST.
	ReadOnly, Destructive, Idempotent bool
	// InputSchema and OutputSchema are JSON Schemas. An ability without an InputSchema refuses any input.
	InputSchema, OutputSchema json.RawMessage
	// Capability is what the caller needs, such as "edit_posts". Empty lets anyone run it.
	Capability string
	// Run gets the input, checked and converted by InputSchema, and returns the result.
	// It may call the Server. An error other than an [*Error] counts as a PHP exception.
	Run func(ctx context.Context, input json.RawMessage) (any, error)
}

type ability struct {
	Ability
	input, output schema.Schema
}

var abilityName = regexp.MustCompile(`^[a-z0-9-]+(?:/[a-z0-9-]+)+$`)

// RegisterAbility adds an ability. The site starts with none.
func (s *Server) RegisterAbility(a Ability) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !abilityName.MatchString(a.Name):
		s.misuse("ability %q: a name is namespace/name, in lower-case letters, digits and dashes", a.Name)
	case a.Run == nil:
		s.misuse("ability %q has no Run", a.Name)
	case s.ability(a.Name) != nil:
		s.misuse("ability %q is already registered", a.Name)
	}
	a.Label, a.Category = cmp.Or(a.Label, a.Name), cmp.Or(a.Category, "site")
	s.abilities = append(s.abilities, &ability{a, s.parseSchema(a.Name, a.InputSchema), s.parseSchema(a.Name, a.OutputSchema)})
}

func (s *Server) parseSchema(owner string, text json.RawMessage) (parsed schema.Schema) {
	if text != nil {
		if err := json.Unmarshal(text, &parsed); err != nil {
			s.misuse("ability %q has a bad schema: %v", owner, err)
		}
	}
	return parsed
}

func (s *Server) ability(name string) *ability {
	return find(s.abilities, func(a *ability) bool { return a.Name == name })
}

func (a *ability) annotations() php.Object {
	return php.Obj("readonly", a.ReadOnly, "destructive", a.Destructive, "idempotent", a.Idempotent)
}

func (a *ability) method() string {
	switch {
	case a.ReadOnly:
		return http.MethodGet
	case a.Destructive && a.Idempotent:
		return http.MethodDelete
	}
	return http.MethodPost
}

func mayReadAbilities(c *call) *reply { return c.require(c.can("read"), "rest_forbidden") }

var coreAbilities = []string{"core/get-site-info", "core/get-user-info", "core/get-environment-info"}

func (c *call) noSuchAbility() *reply {
	if name := c.str("name"); slices.Contains(coreAbilities, name) {
		return c.notModelled("the ability %s; supply it with Server.RegisterAbility", name)
	}
	return fail(http.StatusNotFound, "rest_ability_not_found", "There is no such ability.")
}

var abilityPaging = args{"context": contextArg, "page": pageArg, "per_page": perPageArg.Default(50)}

func (s *Server) routeAbilities() {
	r := &resource[*ability]{name: "ability", links: func(c *call, a *ability) php.Object {
		self := abilitiesRoute + "/" + a.Name
		return php.Obj("self", c.links(self), "collection", c.links(abilitiesRoute), "wp:action-run", c.links(self+"/run"))
	}}
	r.add("name", everywhere, schema.String, func(_ *call, a *ability) any { return a.Name })
	r.add("label", everywhere, schema.String, func(_ *call, a *ability) any { return a.Label })
	r.add("description", notEmbed, schema.String, func(_ *call, a *ability) any { return a.Description })
	r.add("category", everywhere, schema.String, func(_ *call, a *ability) any { return a.Category })
	r.add("input_schema", notEmbed, schema.Object, func(_ *call, a *ability) any { return map[string]any(a.input) })
	r.add("output_schema", notEmbed, schema.Object, func(_ *call, a *ability) any { return map[string]any(a.output) })
	r.add("meta", notEmbed, schema.Object, func(_ *call, a *ability) any {
		return php.Obj("annotations", a.annotations(), "show_in_rest", true, "public", false)
	})

	filters := with(with(abilityPaging, "category", schema.String), "namespace", schema.String)
	filters["meta"] = schema.Object.With("properties", map[string]any{
		"annotations": map[string]any(schema.Object.With("additionalProperties", map[string]any(schema.Boolean))),
	})
	s.addRoute(route{namespace: abilitiesNamespace, pattern: abilitiesRoute, item: r, endpoints: []*endpoint{{
		methods: reading, args: filters, permit: mayReadAbilities,
		handle: func(c *call) *reply {
			listed := slices.DeleteFunc(slices.Clone(c.abilities), func(a *ability) bool { return !c.asksFor(a) })
			return c.paged(r.renderAll(c, pageOf(c, listed)), len(listed))
		},
	}}})
	s.addRoute(route{namespace: abilitiesNamespace, pattern: abilitiesRoute + `/(?P<name>[a-zA-Z0-9\-\/]+?)/run`, endpoints: []*endpoint{{
		methods: slices.Concat(reading, updating, deleting), args: args{"input": schema.Schema{}}, handle: (*call).runAbility, unlocked: true,
	}}})
	s.addRoute(route{namespace: abilitiesNamespace, pattern: abilitiesRoute + `/(?P<name>[a-zA-Z0-9\-\/]+)`, item: r, endpoints: []*endpoint{{
		methods: reading, permit: mayReadAbilities,
		handle: func(c *call) *reply {
			if a := c.ability(c.str("name")); a != nil {
				return success(r.render(c, a))
			}
			return c.noSuchAbility()
		},
	}}})
}

func (c *call) asksFor(a *ability) bool {
	annotations, _ := c.object("meta")["annotations"].(map[string]any)
	for name, want := range annotations {
		if a.annotations().Get(name) != want {
			return false
		}
	}
	return (c.str("category") == "" || c.str("category") == a.Category) &&
		(c.str("namespace") == "" || strings.HasPrefix(a.Name, c.str("namespace")+"/"))
}

func (s *Server) abilityCategories() []string {
	slugs := []string{"site", "user"}
	for _, a := range s.abilities {
		if !slices.Contains(slugs, a.Category) {
			slugs = append(slugs, a.Category)
		}
	}
	return slugs
}

func (s *Server) routeAbilityCategories() {
	r := &resource[string]{name: "ability-category", links: func(c *call, slug string) php.Object {
		return php.Obj("self", c.links(categoriesRoute+"/"+slug), "collection", c.links(categoriesRoute), "abilities", c.links(abilitiesRoute+"?category="+slug))
	}}
	r.add("slug", everywhere, schema.String, func(_ *call, slug string) any { return slug })
	r.add("label", everywhere, schema.String, func(_ *call, slug string) any { return slug })
	r.add("description", notEmbed, schema.String, func(*call, string) any { return "" })
	r.add("meta", notEmbed, schema.Object, func(*call, string) any { return php.Object{} })
	s.addRoute(route{namespace: abilitiesNamespace, pattern: categoriesRoute, item: r, endpoints: []*endpoint{{
		methods: reading, args: abilityPaging, permit: mayReadAbilities,
		handle: func(c *call) *reply {
			slugs := c.abilityCategories()
			return c.paged(r.renderAll(c, pageOf(c, slugs)), len(slugs))
		},
	}}})
	s.addRoute(route{namespace: abilitiesNamespace, pattern: categoriesRoute + `/(?P<slug>[a-z0-9-]+)`, item: r, endpoints: []*endpoint{{
		methods: reading, permit: mayReadAbilities,
		handle: func(c *call) *reply {
			if !slices.Contains(c.abilityCategories(), c.str("slug")) {
				return fail(http.StatusNotFound, "rest_ability_category_not_found", "There is no such category.")
			}
			return success(r.render(c, c.str("slug")))
		},
	}}})
}

func (c *call) runAbility() *reply {
	c.mu.RLock()
	a := c.ability(c.str("name"))
	c.mu.RUnlock()
	if a == nil {
		return c.noSuchAbility()
	}
	if c.method != a.method() {
		return fail(http.StatusMethodNotAllowed, "rest_ability_invalid_method", "This ability runs by "+a.method()+".")
	}
	input, failure := c.abilityInput(a)
	if failure = cmp.Or(failure, c.require(a.Capability == "" || c.can(a.Capability), "rest_ability_cannot_execute")); failure != nil {
		return failure
	}
	result, err := a.Run(c.handlerContext(), input)
	if err == nil {
		result, err = php.Plain(result)
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.reply()
	} else if err != nil {
		return failWith(http.StatusInternalServerError, "ability_callback_exception", err.Error(), nil)
	}
	if rule := a.output.Unchecked(result); rule != "" {
		return c.notModelled("%s in the output schema of %s", rule, a.Name)
	}
	if _, bad := a.output.Check("output", result); bad != nil {
		return failWith(http.StatusInternalServerError, "ability_invalid_output", bad.Message, nil)
	}
	return success(result)
}

// abilityInput reads the input from the one place that the method allows.
func (c *call) abilityInput(a *ability) (json.RawMessage, *reply) {
	source := c.query
	if c.method == http.MethodPost {
		source, _ = c.bodyParams() // bind has refused a bad body
	}
	input := source["input"]
	if input == nil {
		input = a.input["default"]
	}
	if len(a.input) == 0 && input != nil {
		return nil, fail(http.StatusBadRequest, "ability_missing_input_schema", "This ability takes no input.")
	}
	if rule := a.input.Unchecked(input); rule != "" {
		return nil, c.notModelled("%s in the input schema of %s", rule, a.Name)
	}
	input, bad := a.input.Check("input", input)
	if bad != nil {
		return nil, fail(http.StatusBadRequest, "ability_invalid_input", bad.Message)
	}
	text, err := json.Marshal(input)
	if err != nil {
		panic(err) // it came from JSON or a query string
	}
	return text, nil
}
