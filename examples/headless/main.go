// Command headless serves a WordPress site's content under the site's own paths.
//
//	go run ./examples/headless -menu navigation example.com
package main

import (
	"context"
	"errors"
	"flag"
	"html/template"
	"log"
	"net/http"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/permalink"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

var layout = template.Must(template.New("page").Funcs(template.FuncMap{
	"trusted": func(html string) template.HTML { return template.HTML(html) }, // the site's editors wrote it
}).Parse(`<!DOCTYPE html><meta charset="utf-8">
{{define "menu"}}<ul>{{range .}}<li><a href="{{.URL}}">{{.Label}}</a>{{with .Children}}{{template "menu" .}}{{end}}</li>{{end}}</ul>{{end}}
<nav>{{template "menu" .Menu}}</nav>
{{with .Post}}<h1>{{.Title.Text}}</h1>{{trusted .Content.Rendered}}{{end}}
{{range .List}}<h2><a href="{{.Link}}">{{.Title.Text}}</a></h2>{{end}}`))

type page struct {
	Menu []editor.MenuNode
	Post *posts.Post
	List []posts.Post
}

func main() {
	menu := flag.String("menu", "", "the slug of a block menu to show")
	flag.Parse()
	client, err := wordpress.Bootstrap(flag.Arg(0)).WithCache(cache.Options{}).WithRequestDeduplication().Build()
	if err != nil {
		log.Fatal(err)
	}
	log.Print("serving http://localhost:8080")
	log.Fatal(http.ListenAndServe("localhost:8080", handler(client, *menu)))
}

func handler(client *wordpress.WordpressClient, menu string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		target, err := client.Resolve(r.Context(), r.URL.RequestURI())
		if err == nil && target.MovedTo != "" {
			http.Redirect(w, r, target.MovedTo, target.MovedStatus)
			return
		}
		var p page
		if err == nil {
			p, err = load(r.Context(), client, target, menu)
		}
		switch {
		case errors.Is(err, rest.ErrNotFound):
			http.NotFound(w, r)
		case err != nil:
			log.Print(err)
			http.Error(w, "The site is not answering.", http.StatusBadGateway)
		default:
			_ = layout.Execute(w, p) // it fails only if the visitor has left
		}
	}
}

func load(ctx context.Context, client *wordpress.WordpressClient, target *permalink.Target, menu string) (p page, err error) {
	if menu != "" {
		if p.Menu, err = client.Menus.Tree(ctx, menu); err != nil {
			return p, err
		}
	}
	switch target.Kind {
	case permalink.Other:
		return p, rest.ErrNotFound
	case permalink.Post:
		p.Post, err = rest.Send[posts.Post](ctx, client, rest.Request{Route: target.Route})
		return p, err
	}
	list, err := posts.Of[posts.Post](client, target.Lists[0]).List(ctx, target.Query)
	if err == nil {
		p.List = list.Items
	}
	return p, err
}
