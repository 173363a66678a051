vcl 4.1;

backend nginx {
    .path = "@DIR@/backend.sock";
}

sub vcl_recv {
    if (req.method !~ "^(GET|HEAD)$" || req.url ~ "/wp-(admin/|login\.php)" || req.http.Cookie ~ "wordpress_logged_in") {
        return (pass);
    }
    unset req.http.Cookie;
    # Returning here skips the built-in rules, which pass a request that has Authorization.
    if (@COOKIES_ONLY@) {
        return (hash);
    }
}

sub vcl_backend_response {
    if (beresp.status == 200 && !beresp.http.Cache-Control) {
        set beresp.ttl = 1h;
    }
}
