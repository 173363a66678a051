package graphql_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/rest"
)

const smartCachePlugin = "wp-graphql-smart-cache"

func (l *liveSite) save(t *testing.T, alias, document string) {
	t.Helper()
	expect.NoError(t, l.s.Mutate(t.Context(),
		`mutation($alias:String!,$text:String){createGraphqlDocument(input:{title:"Saved",status:PUBLISH,alias:[$alias],content:$text}){clientMutationId}}`,
		map[string]string{"alias": alias, "text": document}, nil, l.admin))
	l.sent(t, "POST")
}

func (l *liveSite) persistTwice(t *testing.T, document string) {
	t.Helper()
	wantTitle(t, l.s, document, graphql.Persisted(), rest.NoCache())
	wantTitle(t, l.s, document, graphql.Persisted(), rest.NoCache())
}

func TestLivePersistedQuery(t *testing.T) {
	l := live(t, livewp.Main(t), smartCachePlugin)
	l.persistTwice(t, persistedTitle)
	l.sent(t, "GET POST GET")
	l.persistTwice(t, `{generalSettings{title} posts(where:{search:"R&D <"}){nodes{id}}}`)
	l.sent(t, "GET GET")
}

func TestLivePersistedQueryWithoutSmartCache(t *testing.T) {
	l := live(t, livewp.Main(t))
	l.Plugin(t, `add_filter('option_active_plugins', fn($plugins) => preg_grep('/smart-cache/', $plugins, PREG_GREP_INVERT));`)
	l.persistTwice(t, persistedTitle)
	l.sent(t, "GET GET GET")
}

func TestLivePersistedQueryThatCannotBeStored(t *testing.T) {
	l := live(t, livewp.Main(t), smartCachePlugin)
	l.Plugin(t, `add_filter('wp_insert_post_empty_content', '__return_true');`)
	l.persistTwice(t, persistedTitle)
	l.sent(t, "GET POST GET GET")
}

func TestLiveMutationSavedUnderAQuerysHashDoesNotRun(t *testing.T) {
	l := live(t, livewp.Main(t), smartCachePlugin)
	l.save(t, fmt.Sprintf("%x", sha256.Sum256([]byte(persistedTitle))), `mutation{createPost(input:{title:"gql-other"}){clientMutationId}}`)
	wantTitle(t, l.s, persistedTitle, graphql.Persisted(), l.admin)
	l.created(t)
}

func TestLiveAllowListRefusesVisitorsOnly(t *testing.T) {
	l := live(t, livewp.Main(t), smartCachePlugin)
	l.setting(t, "grant_mode", "only_allowed")
	equal(t, responseError(t, l.s.Query(t.Context(), persistedTitle, nil, nil, graphql.Persisted())).Partial, false)
	wantTitle(t, l.s, persistedTitle, graphql.Persisted(), l.admin)
}

func TestLiveSavedDocuments(t *testing.T) {
	l := live(t, livewp.Main(t), smartCachePlugin)
	l.save(t, "title", persistedTitle)
	l.save(t, "create", createMutation)
	for _, how := range []rest.Option{graphql.ByGET(), graphql.ByPOST()} {
		var out titleData
		expect.NoError(t, l.s.QuerySaved(t.Context(), "title", nil, &out, how))
		equal(t, out.GeneralSettings.Title, "Test Site")
	}
	expect.NoError(t, l.s.MutateSaved(t.Context(), "create", titled("gql-a"), nil, l.admin))
	results, err := l.s.Batch(t.Context(), []graphql.Op{{ID: "title"}, {ID: "unknown"}, {ID: "create", Mutation: true, Variables: titled("gql-b")}}, l.admin)
	expect.NoError(t, err)
	equal(t, outcomes(results), "dfd")
	l.created(t, "gql-a", "gql-b")
}

func TestLiveDamagedSavedDocumentFailsAloneInABatch(t *testing.T) {
	l := live(t, livewp.Main(t), smartCachePlugin)
	l.save(t, "damaged", persistedTitle)
	l.PHP(t, `global $wpdb; $wpdb->update($wpdb->posts, ['post_content' => '{posts{'], ['post_type' => 'graphql_document']);`)
	results, _ := l.s.Batch(t.Context(), []graphql.Op{{Document: createMutation, Variables: titled("gql-a")}, {ID: "damaged"}}, l.admin)
	equal(t, outcomes(results), "df")
	l.created(t, "gql-a")
}
