package wptest

import (
	"time"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

// setting is a site option. Writing null deletes it, after which it reads as reset, which is not
// always what a new site has.
type setting struct {
	name             string
	schema           schema.Schema
	installed, reset any
}

func (s *Server) routeSettings() {
	zone := ""
	if s.zone != time.UTC {
		zone = s.zone.String()
	}
	settings := []setting{
		{"title", schema.String, "Test Site", nil},
		{"description", schema.String, "", nil},
		{"url", schema.String, s.URL, nil},
		{"email", schema.Email, "admin@example.test", nil},
		{"timezone", schema.String, zone, nil},
		{"date_format", schema.String, "F j, Y", nil},
		{"time_format", schema.String, "g:i a", nil},
		{"start_of_week", schema.Integer, int64(1), nil},
		{"language", schema.String, "en_US", "en_US"},
		{"use_smilies", schema.Boolean, true, true},
		{"default_category", schema.Integer, int64(1), nil},
		{"default_post_format", schema.String, "0", nil},
		{"posts_per_page", schema.Integer, int64(10), int64(10)},
		{"show_on_front", schema.String, "posts", nil},
		{"page_on_front", schema.Integer, int64(0), nil},
		{"page_for_posts", schema.Integer, int64(0), nil},
		{"default_ping_status", openOrClosed, "open", nil},
		{"default_comment_status", openOrClosed, "open", nil},
		{"site_logo", schema.Integer, nil, nil},
		{"site_icon", schema.Integer, int64(0), nil},
	}
	r := &resource[map[string]any]{name: "settings"}
	for _, option := range settings {
		s.settings[option.name] = option.installed
		r.add(option.name, everywhere|writable, option.schema, func(_ *call, values map[string]any) any { return values[option.name] })
	}
	permit := func(c *call) *reply { return c.require(c.can("manage_options"), "rest_forbidden") }
	show := func(c *call) *reply { return success(r.render(c, c.settings)) }
	s.addRoute(route{namespace: "wp/v2", pattern: "/wp/v2/settings", item: r, endpoints: []*endpoint{
		{methods: reading, permit: permit, handle: show},
		{methods: updating, args: r.writeArgs(), permit: permit, handle: func(c *call) *reply {
			if c.sent("url") && c.str("url") != c.URL {
				return c.notModelled("moving the site to another URL")
			}
			for _, option := range settings {
				if c.sent(option.name) {
					c.writeSetting(option, c.params[option.name])
				}
			}
			return show(c)
		}},
	}})
}

func (s *Server) writeSetting(option setting, value any) {
	text, _ := value.(string)
	number, isNumber := value.(int64)
	switch {
	case option.name == "timezone":
		zone, err := time.LoadLocation(text)
		if err != nil || text == "Local" {
			return // WordPress keeps the old zone and answers 200
		}
		s.zone = zone
	case value == nil:
		value = option.reset
	case option.name == "title", option.name == "description":
		value = markup.Escape(text)
	case option.name == "date_format", option.name == "time_format":
		value = markup.StripTags(text)
	case option.name == "language":
		return // no other is installed
	case option.name == "posts_per_page":
		if number != -1 { // which means all
			value = max(number, -number, 1)
		}
	case isNumber:
		value = max(number, -number)
	}
	s.settings[option.name] = value
}

// defaultCategory returns the category of posts that have no other, or nil.
func (s *Server) defaultCategory() *term {
	id, _ := s.settings["default_category"].(int64)
	return s.taxonomy("category").term(s, id)
}
