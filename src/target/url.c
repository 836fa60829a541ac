/* SPDX-License-Identifier: MIT */
/* Parses the names of targets. A password may hold any character, so the user part ends at the last '@' that
 * can end it, and no message quotes the text as it was typed. */
#include "target/url.h"

#include "option/option.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The length of "scheme://", of "smb:\\" or of a leading "//" or "\\"; else 0. */
static size_t prefix_length(const char *text)
{
	size_t letters = 0;

	if (strncmp(text, "//", 2) == 0 || strncmp(text, "\\\\", 2) == 0)
		return 2;
	if (strncasecmp(text, "smb:\\\\", 6) == 0)
		return 6;
	while (isalnum((unsigned char)text[letters]))
		letters++;
	return letters && strncmp(text + letters, "://", 3) == 0 ? letters + 3 : 0;
}

/* Whether "host:445/..." or "[::1]/..." starts here, as opposed to "user:password". */
static bool starts_with_address(const char *text)
{
	const char *colon = text + strcspn(text, ":/\\?@");
	size_t digits = *colon == ':' ? strspn(colon + 1, "0123456789") : 0;

	return *text == '[' || (*colon != ':' && *colon != '@') ||
	       (digits && strchr("/\\?", colon[1 + digits]));
}

/* The '@' that ends the user part, or NULL. After a password it is the last of all, since a wrong guess would
 * show part of the password as a host's name; an '@' in the path is then written %40. */
static const char *user_end(const char *authority)
{
	size_t name_length = strcspn(authority, ":/\\");
	const char *at = NULL;

	if (starts_with_address(authority))
		return NULL;
	for (const char *next = authority; next < authority + name_length; next++)
		at = *next == '@' ? next : at;
	if (authority[name_length] != ':' || (at && starts_with_address(at + 1)))
		return at;
	return strrchr(authority, '@');
}

/* Passes over the domain in SMB's DOMAIN\me@nas/media and DOMAIN/me:password@nas/media. Neither is a host and
 * a share: the first changes its kind of slash, and no share has a ':' in its name. */
static const char *past_domain(const char *text, const char *authority)
{
	const char *slash = authority + strcspn(authority, ":/\\?@");

	if ((isalnum((unsigned char)*text) && strncasecmp(text, "smb", 3) != 0) || slash == authority ||
	    (*slash != '/' && *slash != '\\'))
		return authority;

	const char *user = slash + 1 + (slash[1] == '\\'), *end = user + strcspn(user, ":/\\?");
	bool has_password = *end == ':' && strchr(end, '@');
	bool has_host =
		*slash == '\\' && (*end == '/' || *end == ':') && memchr(user, '@', (size_t)(end - user));

	return has_password || has_host ? user : authority;
}

static bool is_escape(const char *text)
{
	return *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
}

/* The ':' before the password, or else smbclient's '%'. `at` if there is no password. */
static const char *name_end(const char *user, const char *at)
{
	const char *colon = memchr(user, ':', (size_t)(at - user));

	while (user < at && (*user != '%' || is_escape(user)))
		user++;
	return colon ? colon : user;
}

/* Where the login would begin if the text were a URL with its slashes right; NULL if it is nothing like one.
 */
static const char *intended_authority(const char *text)
{
	size_t marks = strncasecmp(text, "smb", 3) == 0 ? strspn(text + 3, ":/\\") : 0;
	const char *colon = text, *at = strrchr(text, '@');

	if (marks >= 2 || prefix_length(text))
		return text + (marks >= 2 ? 3 + marks : prefix_length(text));
	while (isalnum((unsigned char)*colon) || (*colon && strchr("._-;", *colon)))
		colon++;
	/* me:password@nas/media, but not nas:/tank/@home/me */
	return colon > text && *colon == ':' && colon[1] != '/' && at && at > colon && at[-1] != '/' &&
			       strchr(at, '/') && strncasecmp(text, "file:", 5) != 0 &&
			       strncasecmp(text, "null:", 5) != 0
		       ? text
		       : NULL;
}

char *url_without_password(const char *text)
{
	const char *authority = intended_authority(text),
		   *user = authority ? past_domain(text, authority) : NULL;
	const char *at = user ? user_end(user) : NULL;

	return at ? xasprintf("%.*s%s", (int)(name_end(user, at) - text), text, at) : xstrdup(text);
}

/* Undoes %XX. A '%' that starts no such escape stands for itself. */
static char *decoded(const char *text, size_t length)
{
	char *out = xmalloc(length + 1), *to = out;

	for (size_t i = 0; i < length; i++) {
		char hex[3] = { 0 };

		if (i + 2 < length && is_escape(text + i))
			memcpy(hex, text + i + 1, 2);

		long code = strtol(hex, NULL, 16);

		*to++ = (char)(code ? code : text[i]);
		i += code ? 2 : 0;
	}
	*to = '\0';
	return out;
}

static void parse_user(struct url *url, const char *text, size_t length)
{
	size_t name_length = (size_t)(name_end(text, text + length) - text),
	       domain_length = strcspn(text, ";");

	if (name_length < length)
		url->password = decoded(text + name_length + 1, length - name_length - 1);
	if (domain_length < name_length && !url->domain) {
		url->domain = decoded(text, domain_length);
		text += domain_length + 1;
		name_length -= domain_length + 1;
	}
	url->user = name_length ? decoded(text, name_length) : NULL;
}

static bool parse_host(struct url *url, const char **text, struct error *err)
{
	bool bracketed = **text == '[';
	const char *start = *text + bracketed;
	size_t length = strcspn(start, bracketed ? "]" : ":/\\?");

	if (!length || (bracketed && !start[length]))
		return error_usage(err, "the host is missing; an IPv6 address goes in brackets, like [::1]");
	url->host = bracketed ? xstrndup(start, length) : decoded(start, length);
	*text = start + length + bracketed;
	return true;
}

static bool parse_port(struct url *url, const char **text, struct error *err)
{
	if (strncmp(*text, ":/", 2) == 0) { /* nfs://nas:/export, by way of mount's nas:/export */
		++*text;
	} else if (**text == ':') {
		size_t digits = strspn(*text + 1, "0123456789");
		long port = digits && digits < 6 ? strtol(*text + 1, NULL, 10) : 0;

		if (port < 1 || port > UINT16_MAX)
			return error_usage(
				err, "the port must be from 1 to 65535; an IPv6 address goes in brackets");
		url->port = (uint16_t)port;
		*text += 1 + digits;
	}
	return strchr("/\\?", **text) || error_usage(err, "a '/' must follow the host and the port");
}

static bool parse_query(struct url *url, const char *text, struct error *err)
{
	url->query_length = strlen(text);
	while (*text++) {
		size_t length = strcspn(text, "&"), name_length = strcspn(text, "=&");

		if (!name_length)
			return error_usage(err, "write options after the '?' as name=value&name=value");

		char *name = decoded(text, name_length);
		char *value = name_length < length ? decoded(text + name_length + 1, length - name_length - 1)
						   : NULL;

		settings_set(url->settings, name, value ? value : "on");
		free(name);
		free(value);
		text += length;
	}
	return true;
}

/* Drops empty and "." components, and refuses "..". */
static bool parse_path(struct url *url, const char *text, bool escapes, struct error *err)
{
	const char *separators = strcmp(url->scheme, "smb") == 0 ? "/\\" : "/";
	size_t length = strcspn(text, "?");
	char *to = url->path = escapes ? decoded(text, length) : xstrndup(text, length);

	for (const char *from = to; *(from += strspn(from, separators));) {
		size_t part = strcspn(from, separators);

		if (part == 2 && strncmp(from, "..", 2) == 0)
			return error_usage(err, "\"..\" is not allowed; name the directory itself");
		if (part != 1 || *from != '.') {
			if (to > url->path)
				*to++ = '/';
			memmove(to, from, part);
			to += part;
		}
		from += part;
	}
	*to = '\0';
	return parse_query(url, text + length, err);
}

static bool parse_remote(struct url *url, const char *text, size_t prefix, struct error *err)
{
	const char *rest = text + prefix, *user = past_domain(text, rest), *at = user_end(user);

	url->scheme = prefix == 2 ? xstrdup("smb") : xstrndup(text, prefix - 3);
	for (char *c = url->scheme; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	if (at) {
		url->domain = user > rest ? decoded(rest, strcspn(rest, "/\\")) : NULL;
		parse_user(url, user, (size_t)(at - user));
		rest = at + 1;
	}
	return parse_host(url, &rest, err) && parse_port(url, &rest, err) &&
	       parse_path(url, rest, prefix > 2, err);
}

/* "host:/export" or "[::1]:/export". */
static bool is_nfs_shorthand(const char *text)
{
	bool bracketed = *text == '[';
	size_t length = strcspn(text, bracketed ? "]/" : ":/");
	const char *end = bracketed ? "]:/" : ":/";

	return length && strncmp(text + length, end, strlen(end)) == 0;
}

/* A plain path is taken as it is. After "file:" it may have escapes and options. */
static bool parse_file(struct url *url, const char *text, struct error *err)
{
	text += strncmp(text, "///", 3) == 0 ? 2 : 0;
	url->scheme = xstrdup("file");
	url->path = decoded(text, strcspn(text, "?"));
	if (!*url->path)
		return error_usage(err, "a directory must follow \"file:\"");
	return parse_query(url, text + strcspn(text, "?"), err);
}

static bool parse(struct url *url, const char *text, struct error *err)
{
	if (strncasecmp(text, "file:", 5) == 0)
		return parse_file(url, text + 5, err);
	if (strcasecmp(text, "null:") == 0 || strncasecmp(text, "null:?", 6) == 0) {
		url->scheme = xstrdup("null");
		return parse_path(url, text + 5, true, err);
	}
	if (prefix_length(text))
		return parse_remote(url, text, prefix_length(text), err);
	if (is_nfs_shorthand(text)) {
		url->scheme = xstrdup("nfs");
		return parse_host(url, &text, err) && parse_path(url, text + 1, false, err);
	}
	url->scheme = xstrdup("file");
	url->path = xstrdup(text);
	return *text || error_usage(err, "the name is empty; give a directory or a URL");
}

bool url_parse(struct url *url, const char *text, struct error *err)
{
	*url = (struct url){ .settings = json_object(), .shown = url_without_password(text) };
	if (strlen(text) > 4000)
		return error_usage(err, "a target's name is longer than 4,000 bytes; check its quotes");
	return parse(url, text, err) || error_wrap(err, "target \"%s\"", url->shown);
}

const char *url_advice(const struct url *url, const char *otherwise)
{
	static const struct {
		const char *pattern, *advice;
	} slips[] = {
		{ "^[a-z]:([\\/]|$)",
		  "a drive letter means something only in Windows; name the share behind it, which "
		  "\"net use\" shows there, as smb://HOST/SHARE" },
		{ "^\\\\[^\\]", "the shell has taken backslashes away; write //HOST/SHARE" },
		{ "^(smb|nfs|tcp)(:/?|//)([^/]|$)",
		  "a URL has \"://\" in it, as in smb://HOST/SHARE or nfs://HOST/EXPORT" },
		{ "^[^/@]+@[^/]+:/", "HOST:/EXPORT is NFS, which takes no user name; leave that out" },
		{ "^~", "the shell did not replace the \"~\"; write the whole path" },
		{ "^(–|—|−)",
		  "if this is an option, type its dashes again: they were pasted as another character" },
		{ "^[0-9,]+$", "if this is the number of clients, put --clients before it" },
		{ "^(yes|no|true|false)$", "a switch takes on or off" },
		{ "^(/dev/)?null$", "the target that does nothing is \"null:\"" },
		{ "^/dev/[^/]+$", "a device cannot be measured; name a directory where it is mounted" },
	};
	bool found = false;

	for (size_t i = 0; i < COUNT_OF(slips); i++) {
		regex_t pattern;

		if (regcomp(&pattern, slips[i].pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0) {
			found = regexec(&pattern, url->shown, 0, NULL, 0) == 0;
			regfree(&pattern);
		}
		if (found)
			return slips[i].advice;
	}
	return otherwise;
}

void url_free(struct url *url)
{
	free(url->scheme);
	free(url->domain);
	free(url->user);
	free(url->password);
	free(url->host);
	free(url->path);
	free(url->shown);
	json_decref(url->settings);
}
