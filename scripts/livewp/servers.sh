# Starts the web servers that real hosts run. Sourced by ./site.
# shellcheck shell=bash disable=SC2154 # site and install.sh set the variables

# Each stack is a server and its rules, which are files in servers/nginx or servers/apache.
# Package livewp describes them.
# shellcheck disable=SC2034 # site reads it
declare -A stacks=(
  [nginx]='nginx'
  [nginx-cache-a]='nginx cache cache-ignores-headers cache-skips-queries'
  [nginx-cache-b]='nginx cache'
  [nginx-cache-c]='nginx cache cache-ignores-headers'
  [nginx-cache-loose-key]='nginx cache cache-loose-key'
  [nginx-drops-query]='nginx drops-query'
  [nginx-small-buffer]='nginx small-buffer'
  [nginx-staging]='nginx staging'
  [varnish]='varnish false'
  [varnish-cookies-only]='varnish true'
  [apache]='apache authorization'
  [apache-strips-authorization]='apache'
  [apache-staging]='apache authorization staging'
  [modsecurity]='apache authorization exclusions modsecurity'
  [modsecurity-defaults]='apache authorization modsecurity'
)

# create_certificate leaves in trusted.pem what this machine trusts, and the set's certificate.
create_certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 30 -subj /CN=livewp \
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
    -keyout "$set/key.pem" -out "$set/cert.pem" 2>"$set/logs/openssl.log"
  cat "$set/cert.pem" "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" >"$set/trusted.pem"
}

# start_fpm starts the set's PHP-FPM unless it runs already.
start_fpm() {
  local run=$set
  flock 9
  [[ -f $set/logs/fpm.pid ]] ||
    daemon fpm env "LIVEWP_SET=$set" PHP_INI_SCAN_DIR="$(php -r 'echo PHP_CONFIG_FILE_SCAN_DIR;')" \
      "$packages/usr/sbin/php-fpm8.2" --allow-to-run-as-root -c "$set/php/php.ini" -y "$set/servers/fpm.conf" 9>&-
  logged fpm 'ready to handle connections' >/dev/null
} 9>"$set/fpm.lock"

# The functions below serve the site in $site on $port, keep their files in $dir, and log as $server.

# fill TEMPLATE FILE
fill() {
  local text
  text=$(<"$set/servers/$1")
  text=${text//@SET@/"$set"} text=${text//@SITE@/"$site"} text=${text//@DIR@/"$dir"} text=${text//@PORT@/"$port"}
  text=${text//@PACKAGES@/"$packages"} text=${text//@LOG@/"$run/logs/$server.access.log"}
  echo "${text//@USER@/"$user"}" >"$dir/$2"
}

# fill_rules SERVER RULE...
fill_rules() {
  local rule
  mkdir -p "$dir/rules"
  for rule in "${@:2}"; do
    fill "$1/$rule.conf" "rules/$rule.conf"
    [[ $rule != staging ]] || echo "staging:$(openssl passwd -apr1 staging-password)" >"$dir/htpasswd"
  done
}

# run_nginx TEMPLATE
run_nginx() {
  fill nginx.conf nginx.conf
  fill nginx-wordpress.conf wordpress.conf
  fill "$1" servers.conf
  rm -f "$dir/backend.sock"
  daemon "$server" "$packages/usr/sbin/nginx" -e stderr -p "$dir" -c nginx.conf
  logged "$server" 'start worker process ' >/dev/null
}

# start_nginx RULE...
start_nginx() {
  fill_rules nginx "$@"
  run_nginx nginx-direct.conf
}

# start_varnish COOKIES_ONLY
start_varnish() {
  server=nginx run_nginx nginx-varnish.conf || return
  fill varnish.vcl varnish.vcl
  sed -i "s/@COOKIES_ONLY@/$1/" "$dir/varnish.vcl"
  daemon varnish env "LD_LIBRARY_PATH=$packages/usr/lib/$(gcc -print-multiarch)" "$packages/usr/sbin/varnishd" \
    -F -j none -T none -a "$dir/varnish.sock" -n "$dir/varnish" -s malloc,32m -l 2m -p thread_pool_min=10 -f "$dir/varnish.vcl"
  logged varnish 'said Child starts' >/dev/null
}

# start_apache RULE...
start_apache() {
  local script
  # Started by root, Apache works as www-data, which may be unable to reach the shared core. PHP can.
  mkdir -p "$dir/www/wp-admin"
  for script in "$site"/www/{,wp-admin/}*.php; do
    echo "<?php require '$script';" >"$dir/www/${script#"$site/www/"}"
  done
  ln -sfn "$site/www/wp-content" "$dir/www/wp-content"
  install -d -m 1777 "$dir/tmp"
  if ((EUID == 0)); then
    chgrp www-data "$set" "$dir"
    chmod g+x "$set" "$dir"
  fi

  cp /etc/modsecurity/unicode.mapping "$dir"
  grep -v '^SecAuditLog ' /etc/modsecurity/modsecurity.conf-recommended >"$dir/modsecurity.conf"
  fill apache.conf apache.conf
  fill_rules apache "$@"
  daemon apache apache2 -DFOREGROUND -f "$dir/apache.conf"
  logged apache 'resuming normal operations' >/dev/null
}
