# Fetches what the test sites run on. Sourced by ./site.
# shellcheck shell=bash

cache=${LIVEWP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/wordpress-go/livewp}

runtime_packages=(php-cli php-curl php-gd php-mbstring php-mysql php-xml php-zip
  php-getid3 libphp-phpmailer mariadb-server-core redis-server debian-archive-keyring openssl ca-certificates)

# The web servers are unpacked into $packages, since installing them would start system services.
packages=$cache/servers
unpacked_packages=(nginx nginx-common php8.2-fpm varnish libvarnishapi3 modsecurity-crs media-types)
# These start none. Varnish compiles its configuration with gcc.
server_packages=(apache2-bin libapache2-mod-security2 libacl1 libapparmor1 libsystemd0
  libedit2 libjemalloc2 libncursesw6 gcc libc6-dev)

suite_of() {
  case $1 in
    latest) echo sid ;;
    6.8) echo trixie ;;
    6.1) echo bookworm ;;
    *) die "unknown version '$1': choose latest, 6.8 or 6.1" ;;
  esac
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_missing PACKAGE...
install_missing() {
  local package installed missing=()
  # shellcheck disable=SC2016 # dpkg-query expands it
  installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null) || true
  for package; do
    grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing with apt-get, as root: ${missing[*]}"
  as_root apt-get -qq update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
    install --no-install-recommends "${missing[@]}"
}

configured_mirror() {
  # shellcheck disable=SC2016 # apt expands it
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# unpack_wordpress SUITE leaves WordPress in $cache/SUITE. All sets run that one copy.
# Debian's themes go into $cache/SUITE/themes too, as input for tests.
unpack_wordpress() {
  local suite=$1 work=$cache/$1.partial mirror themes theme deb
  [[ ! -d $cache/$suite/themes ]] || return 0
  mirror=$(configured_mirror)
  if [[ -z $mirror ]]; then
    say "running apt-get update, as root, to learn this machine's Debian mirror"
    as_root apt-get -qq update
    mirror=$(configured_mirror)
  fi
  [[ -n $mirror ]] || die "apt has no Debian mirror configured"

  say "downloading WordPress and its themes from Debian $suite into $cache/$suite"
  rm -rf "$work"
  mkdir -p "$work/lists/partial" "$work/cache"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror $suite main" >"$work/sources.list"
  # Private apt state: the machine never learns of the other suite.
  local apt=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$work/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$work/cache"
    -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3)
  apt-get -qq "${apt[@]}" update --error-on=any
  # One theme for every version while Debian has it; its successors are block themes too.
  themes=$(apt-cache "${apt[@]}" pkgnames wordpress-theme-twentytwenty | sort)
  theme=$(grep -x wordpress-theme-twentytwentythree <<<"$themes" || tail -n 1 <<<"$themes")
  (cd "$work" && xargs apt-get -qq "${apt[@]}" download wordpress <<<"$themes")
  for deb in "$work"/{wordpress,"$theme"}_*.deb; do dpkg-deb -x "$deb" "$work/files"; done
  for deb in "$work"/wordpress-theme-*.deb; do dpkg-deb -x "$deb" "$work/themes"; done

  local share=$work/files/usr/share
  ln -s /usr/share/php "$share/php" # the package links to PHPMailer and getID3 there
  rm -f "$share/wordpress/.htaccess"
  echo "<?php require getenv('LIVEWP_SITE') . '/wp-config.php';" >"$share/wordpress/wp-config.php"
  [[ -d $cache/$suite ]] || mv "$share" "$cache/$suite"
  mv "$work/themes/usr/share/wordpress/wp-content/themes" "$cache/$suite/themes"
  rm -rf "$work"
}

unpack_servers() {
  local work=$packages.partial deb
  [[ ! -d $packages ]] || return 0
  say "downloading into $packages, after apt-get update as root: ${unpacked_packages[*]}"
  rm -rf "$work"
  mkdir -p "$work"
  as_root apt-get -qq update
  (cd "$work" && apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "${unpacked_packages[@]}")
  for deb in "$work"/*.deb; do dpkg-deb -x "$deb" "$work/files"; done
  mv "$work/files" "$packages"
  rm -rf "$work"
}

# install_servers and install_for are safe to run from several shells at once.
install_servers() {
  mkdir -p "$cache"
  (flock 9; install_missing "${server_packages[@]}"; unpack_servers) 9>"$cache/runtime.lock" >&2
}

# install_for SUITE
install_for() {
  mkdir -p "$cache"
  (flock 9; install_missing "${runtime_packages[@]}") 9>"$cache/runtime.lock" >&2
  (flock 9; unpack_wordpress "$1") 9>"$cache/$1.lock" >&2
}
