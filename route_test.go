package wordpress

import (
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

func TestTemplateHidesWhatVaries(t *testing.T) {
	for req, want := range map[*rest.Request]string{
		{}:                                   "/",
		{Route: "wp/v2/posts/7/revisions/9"}: "/wp/v2/posts/{id}/revisions/{id}",
		{Route: "/wp/v2/templates/theme//single/autosaves"}:     "/wp/v2/templates/{name}/autosaves",
		{Route: "/wp/v2/users/me/application-passwords/5a-b3"}:  "/wp/v2/users/me/application-passwords/{name}",
		{Route: "/wp-abilities/v1/abilities/core/get-info/run"}: "/wp-abilities/v1/abilities/{name}/run",
		{URL: "/x#hunter2"}:                                   "/x",
		{URL: "/2026/01/a-slug"}:                              "{url}",
		{URL: "index.php?graphql"}:                            "/index.php",
		{URL: "https://cdn.test/photo.jpg?signature=hunter2"}: "{url}",
	} {
		expect.Equal(t, req.String(), routeTemplate(req), want)
	}
}
