/* SPDX-License-Identifier: MIT */
/* Makes, checks and prints results. */
#include "result/result.h"

#include "base/temporary.h"
#include "base/text.h"
#include "os/clock.h"
#include "result/parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_CONTAINERS = 25000000 }; /* each takes far more memory than text */
enum { MOST_PIPED_IN_MEMORY = 16 << 20 };
/* No study has more of these, and a report's time grows with their products. */
enum { MOST_TARGETS = 10000, MOST_PHASES = 100, MOST_PARAMS = 2000 };

json_t *result_timestamp(void)
{
	time_t now = (time_t)(clock_wall_ns() / NS_PER_S);
	struct tm parts;
	char text[32];

	strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
	return json_string(text);
}

json_t *result_new(const char *kind, const char *label)
{
	return json_pack("{si ss ss so so ss s[] s[] s[] s[]}", "format", RESULT_FORMAT, "version",
			 SHAREBENCH_VERSION, "kind", kind, "started", result_timestamp(), "label",
			 json_text(label ? label : ""), "status", "running", "hosts", "targets", "trials",
			 "findings");
}

bool result_recognise(const char *head)
{
	return head[strspn(head, " \t\r\n")] == '{' && strstr(head, "\"format\"") &&
	       strstr(head, "\"version\"") && strstr(head, "\"kind\"");
}

char *result_cell_key(const json_t *trial)
{
	struct buffer key = { 0 };

	json_add_to_key(&key, json_object_get(trial, "target"));
	json_add_to_key(&key, json_object_get(trial, "workload"));
	json_add_to_key(&key, json_object_get(trial, "params"));
	return buffer_take(&key);
}

static bool is_list_of_objects(const json_t *list)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		if (!json_is_object(json_array_get(list, i)))
			return false;
	return json_is_array(list);
}

static bool check_trial(const json_t *trial, size_t target_count, struct error *err)
{
	const json_t *phases = json_object_get(trial, "phases"), *target = json_object_get(trial, "target");

	if (!json_is_integer(target) || (uint64_t)json_integer_value(target) >= target_count)
		return error_usage(err, "\"target\" is not the id of a target");
	if (!json_is_object(json_object_get(trial, "params")) ||
	    !json_is_boolean(json_object_get(trial, "valid")) ||
	    !json_is_string(json_object_get(trial, "workload")) || !is_list_of_objects(phases))
		return error_usage(
			err,
			"\"workload\", \"params\", \"valid\" or \"phases\" is missing or of the wrong type");
	if (json_array_size(phases) > MOST_PHASES ||
	    json_object_size(json_object_get(trial, "params")) > MOST_PARAMS)
		return error_usage(err,
				   "it has more than 100 phases or 2,000 parameters; copy the file again");
	for (size_t i = 0; i < json_array_size(phases); i++) {
		const json_t *phase = json_array_get(phases, i);

		if (!*json_get_text(phase, "name") || !(json_get_number(phase, "seconds") >= 0) ||
		    !(json_get_number(phase, "ops") >= 0))
			return error_usage(err, "phase %zu lacks \"name\", \"seconds\" or \"ops\"", i);
	}
	return true;
}

static bool check(const json_t *result, struct error *err)
{
	const json_t *trials = json_object_get(result, "trials"),
		     *targets = json_object_get(result, "targets");
	uint64_t format = json_get_count(result, "format");

	if (format > RESULT_FORMAT)
		return error_usage(err,
				   "it has format %llu, and this version reads up to %d; upgrade sharebench",
				   (unsigned long long)format, RESULT_FORMAT);
	if (!format || !is_list_of_objects(trials) || !is_list_of_objects(targets))
		return error_usage(
			err,
			"this is not a sharebench result; make one with: sharebench run TARGET --json FILE");
	if (json_array_size(targets) > MOST_TARGETS)
		return error_usage(err, "it has more than 10,000 targets; split the study");
	for (size_t i = 0; i < json_array_size(trials); i++)
		if (!check_trial(json_array_get(trials, i), json_array_size(targets), err))
			return error_wrap(err, "the result is damaged: trial %zu", i);
	return true;
}

static size_t mark_length(const char *text)
{
	return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; /* some editors add a byte-order mark */
}

static bool starts_an_object(const char *text)
{
	text += mark_length(text);
	return text[strspn(text, " \t\r\n")] == '{';
}

static size_t count_byte(const char *text, size_t length, char byte)
{
	size_t count = 0;

	for (const char *at = text; (at = memchr(at, byte, (size_t)(text + length - at))); at++)
		count++;
	return count;
}

static bool is_utf16(const char *text)
{
	return strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
}

/* A pipe has no size to look at first, and may never end. So what has come of a long one waits on disk. */
struct overflow {
	int fd; /* or -1 */
	size_t length;
	bool off; /* for a file, or without room: then the text stays in memory */
};

static void set_aside(struct overflow *overflow, struct buffer *text)
{
	if (overflow->off || text->length < MOST_PIPED_IN_MEMORY)
		return;
	if (overflow->fd < 0)
		overflow->fd = temporary_open();
	overflow->off =
		overflow->fd < 0 || write(overflow->fd, text->data, text->length) != (ssize_t)text->length;
	if (overflow->off)
		return;
	overflow->length += text->length;
	text->length = 0;
}

static bool take_back(const struct overflow *overflow, struct buffer *text, struct error *err)
{
	if (!overflow->length)
		return true;
	buffer_extend(text, overflow->length);
	memmove(text->data + overflow->length, text->data, text->length - overflow->length);
	return pread(overflow->fd, text->data, overflow->length, 0) == (ssize_t)overflow->length ||
	       error_errno(err, "cannot read it back from %s", temporary_directory());
}

static bool too_large(struct error *err)
{
	return error_usage(
		err,
		"a result is a file of at most 1 GiB, and this is not; check its name, or split the study");
}

/* Reading stops at what no result holds, and leaves the parser to say so. */
static bool read_pieces(FILE *in, struct buffer *text, struct overflow *overflow, struct error *err)
{
	char piece[16 * 1024];
	size_t containers = 0;
	bool wide = false;

	for (size_t got, total = 0; (got = fread(piece, 1, sizeof(piece), in));) {
		if ((total += got) > GIB)
			return too_large(err);
		buffer_append(text, piece, got);
		if (total == got && !(wide = is_utf16(buffer_text(text))) &&
		    !starts_an_object(buffer_text(text)))
			break;
		if (memmem(piece, got, "\0\0\0", wide ? 3 : 1))
			break;
		containers += count_byte(piece, got, '{') + count_byte(piece, got, '[');
		if (containers > MOST_CONTAINERS)
			return error_usage(err,
					   "it has more than 25,000,000 objects and lists; split the study");
		set_aside(overflow, text);
	}
	return !ferror(in) || error_usage(err, "cannot read it: %s", strerror(errno));
}

static bool read_all(FILE *in, struct buffer *text, struct error *err)
{
	struct stat st;
	bool known = fstat(fileno(in), &st) == 0;
	struct overflow overflow = { -1, .off = known && S_ISREG(st.st_mode) };

	if (known && S_ISDIR(st.st_mode))
		return error_usage(err, "it is a directory; name the results in it, as DIR/*.json");
	if (known && (uint64_t)st.st_size > GIB)
		return too_large(err);

	bool ok = read_pieces(in, text, &overflow, err) && take_back(&overflow, text, err);

	if (overflow.fd >= 0)
		close(overflow.fd);
	return ok;
}

/* PowerShell's > saves text as UTF-16. */
static void make_utf8(struct buffer *contents)
{
	char *text =
		is_utf16(buffer_text(contents)) ? text_from_file(contents->data, contents->length) : NULL;

	if (!text)
		return;
	contents->length = 0;
	buffer_append(contents, text, strlen(text));
	free(text);
}

static json_t *parse(struct buffer *contents, struct error *err)
{
	make_utf8(contents);

	const char *text = buffer_text(contents);
	size_t mark = mark_length(text);
	json_error_t problem;
	json_t *result = result_parse(text + mark, contents->length - mark, &problem);

	if (!result)
		error_usage(err,
			    "this is not a sharebench result (line %d: %s); make one with: sharebench run "
			    "TARGET --json FILE",
			    problem.line, problem.text);
	return result;
}

json_t *result_load(const char *path, struct error *err)
{
	FILE *in = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");

	if (!in) {
		error_usage(err, "cannot open %s: %s", path, strerror(errno));
		return NULL;
	}

	struct buffer text = { 0 };
	json_t *result = read_all(in, &text, err) ? parse(&text, err) : NULL;

	buffer_free(&text);
	if (in != stdin)
		fclose(in);
	if (result && check(result, err))
		return result;
	json_decref(result);
	error_wrap(err, "%s", path);
	return NULL;
}

static void print_flat(FILE *out, const json_t *value)
{
	json_dumpf(value, out, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(12));
}

static void print_value(FILE *out, json_t *value, int depth)
{
	bool is_object = json_is_object(value);
	size_t count = is_object ? json_object_size(value) : json_array_size(value);
	void *member = json_object_iter(value);

	if (!count || json_is_number(json_array_get(value, 0))) {
		print_flat(out, value);
		return;
	}
	fputc(is_object ? '{' : '[', out);
	for (size_t i = 0; i < count; i++, member = json_object_iter_next(value, member)) {
		fprintf(out, "%s\n%*s", i ? "," : "", depth + 1, "");
		if (is_object) {
			json_t *key = json_text(json_object_iter_key(member));

			print_flat(out, key);
			fputs(": ", out);
			json_decref(key);
		}
		print_value(out, is_object ? json_object_iter_value(member) : json_array_get(value, i),
			    depth + 1);
	}
	fprintf(out, "\n%*s%c", depth, "", is_object ? '}' : ']');
}

void result_print(FILE *out, const json_t *document)
{
	print_value(out, (json_t *)document, 0); /* Jansson's iterators take no const */
	fputc('\n', out);
}
