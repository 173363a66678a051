package wptest

import (
	"slices"
	"strings"
)

// roleCapabilities holds the capabilities that the modelled routes ask about. Each role has all
// those of the one before it.
var roleCapabilities = func() map[string][]string {
	roles := map[string][]string{}
	var held []string
	for _, role := range []struct{ name, adds string }{
		{"subscriber", "read"},
		{"contributor", "edit_posts delete_posts"},
		{"author", "upload_files publish_posts edit_published_posts delete_published_posts"},
		{"editor", "moderate_comments manage_categories unfiltered_html edit_others_posts delete_others_posts " +
			"read_private_posts edit_private_posts delete_private_posts edit_pages delete_pages publish_pages " +
			"edit_published_pages delete_published_pages edit_others_pages delete_others_pages " +
			"read_private_pages edit_private_pages delete_private_pages"},
		{"administrator", "manage_options list_users create_users edit_users delete_users promote_users " +
			"activate_plugins edit_theme_options"},
	} {
		held = slices.Concat(held, strings.Fields(role.adds))
		roles[role.name] = held
	}
	return roles
}()

func (u *user) can(capability string) bool {
	return u != nil && slices.Contains(roleCapabilities[u.Role], capability)
}

func (c *call) can(capability string) bool { return c.user.can(capability) }

func (c *call) is(userID int64) bool { return c.user != nil && c.user.ID == userID }

// canOn checks a capability such as "edit_others" for a post type.
func (c *call) canOn(t *postType, verb string) bool {
	if t.Name == "page" {
		return c.can(verb + "_pages")
	}
	return c.can(verb + "_posts")
}

// canChange reports whether the caller may "edit" or "delete" a post.
func (c *call) canChange(p *post, verb string) bool {
	status := p.Status
	if status == "trash" {
		status = p.statusBeforeTrash
	}
	if (status == "publish" || status == "future") && !c.canOn(p.kind, verb+"_published") {
		return false
	}
	if c.is(p.Author) {
		return c.canOn(p.kind, verb)
	}
	return c.canOn(p.kind, verb+"_others")
}

func (c *call) canRead(p *post) bool {
	switch {
	case p.Status == "publish", c.is(p.Author):
		return true
	case p.Status == "inherit":
		return c.posts[p.Parent] == nil || c.canRead(c.posts[p.Parent])
	case p.Status == "private":
		return c.canOn(p.kind, "read_private")
	}
	return c.canChange(p, "edit")
}

// filtered is HTML as it is stored when the caller writes it.
func (c *call) filtered(html string, filter func(string) string) string {
	if c.can("unfiltered_html") {
		return html
	}
	return filter(html)
}
