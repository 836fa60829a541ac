/* SPDX-License-Identifier: MIT */
/* Lists a directory. Only "no more files" proves that a listing has ended, so the first request
 * asks twice. */
#include "target/smb/session.h"
#include "wire/smb/utf16.h"

enum {
	FEW_ENTRIES = 256,  /* as many as one reply should hold */
	PROOF_BYTES = 1024, /* room for one entry */
};

enum progress { MORE, ENDED, REFUSED };

struct reader {
	struct smb_session *session;
	struct listing *listing;
	uint32_t most_bytes;
	enum status status; /* if it was refused */
};

static void visit(struct reader *reader, const struct smb_entry *entry)
{
	struct buffer *name = &reader->session->name;

	name->length = 0;
	utf16_decode(name, entry->name.data, entry->name.size);

	const char *text = buffer_text(name);

	if (strcmp(text, ".") != 0 && strcmp(text, "..") != 0)
		reader->listing->visit(reader->listing, text, smb_is_directory(entry->attributes));
}

static enum progress refuse(struct reader *reader, enum status status)
{
	reader->status = status;
	return REFUSED;
}

static bool is_end(const struct smb_reply *reply)
{
	return reply->header.status == NT_NO_MORE_FILES || reply->header.status == NT_NO_SUCH_FILE;
}

static enum progress take_entries(struct reader *reader, const struct smb_reply *reply)
{
	struct listing *listing = reader->listing;
	struct smb_entry entry;
	struct span entries;

	if (is_end(reply))
		return ENDED;
	if (reply->header.status != NT_OK)
		return refuse(reader, smb_status(reader->session, reply->header.status));
	if (!smb_parse_query(reply->message, &entries) || !entries.size)
		return refuse(reader, smb_nonsense(reader->session));
	for (; entries.size && listing->count < listing->most; listing->count++) {
		if (!smb_next_entry(&entries, &entry))
			return refuse(reader, smb_nonsense(reader->session));
		if (listing->visit)
			visit(reader, &entry);
	}
	return listing->count < listing->most ? MORE : ENDED;
}

/* Sends CREATE and two QUERY_DIRECTORY, and a CLOSE too if `closes`. */
static enum progress start(struct reader *reader, const char *directory, bool closes,
			   struct smb_opened *opened)
{
	struct smb_session *s = reader->session;
	struct smb_request *request = &s->channel.request;
	const struct smb_reply *replies = s->channel.replies;
	const char *pattern = reader->listing->pattern;

	if (!smb_begin_on_path(s, directory, SMB_ACCESS_READ_DATA | SMB_ACCESS_READ_ATTRIBUTES,
			       SMB_CREATE_DIRECTORY) ||
	    !smb_add_query_directory(request, NULL, pattern, reader->most_bytes) ||
	    !smb_add_query_directory(request, NULL, pattern, closes ? PROOF_BYTES : reader->most_bytes))
		return refuse(reader, STATUS_INVALID_NAME);
	if (closes)
		smb_add_close(request, NULL);
	if (!smb_channel_call(&s->channel))
		return refuse(reader, smb_broken(s));
	if (replies[0].header.status != NT_OK || !smb_parse_create(replies[0].message, opened))
		return refuse(reader, smb_status(s, replies[0].header.status));
	return MORE;
}

static bool is_link(const char *directory, const struct smb_opened *opened)
{
	return *directory && opened->attributes & SMB_ATTRIBUTE_REPARSE_POINT;
}

static enum status outcome(const struct reader *reader, enum progress progress)
{
	if (progress == REFUSED)
		return reader->status;
	return reader->listing->count ? STATUS_OK : STATUS_NO_MATCH;
}

/* In one round trip. False, with nothing visited, if there is more than that holds. */
static bool list_briefly(struct reader *reader, const char *directory, enum status *status)
{
	const struct smb_reply *replies = reader->session->channel.replies;
	struct smb_opened opened;
	enum progress progress = start(reader, directory, true, &opened);

	if (progress == REFUSED) {
		*status = reader->status;
		return true;
	}

	bool complete = replies[1].header.status != NT_OK || is_end(&replies[2]);

	if (is_link(directory, &opened))
		progress = refuse(reader, STATUS_SYMLINK);
	else if (complete)
		progress = take_entries(reader, &replies[1]);
	*status = smb_finish_close(reader->session, outcome(reader, progress));
	return complete || progress == REFUSED || *status == STATUS_BROKEN;
}

static enum status list_fully(struct reader *reader, const char *directory)
{
	struct smb_session *s = reader->session;
	struct smb_channel *channel = &s->channel;
	struct smb_opened opened;

	if (start(reader, directory, false, &opened) == REFUSED)
		return reader->status;

	enum progress progress = is_link(directory, &opened) ? refuse(reader, STATUS_SYMLINK)
							     : take_entries(reader, &channel->replies[1]);

	if (progress == MORE)
		progress = take_entries(reader, &channel->replies[2]);
	while (progress == MORE) {
		smb_add_query_directory(smb_channel_request(channel), &opened.id, reader->listing->pattern,
					reader->most_bytes);
		progress = smb_channel_call(channel) ? take_entries(reader, &channel->replies[0])
						     : refuse(reader, smb_broken(s));
	}
	return smb_close_id(s, opened.id) == STATUS_BROKEN ? STATUS_BROKEN : outcome(reader, progress);
}

enum status smb_list(struct session *session, const char *directory, struct listing *listing)
{
	struct smb_session *s = smb_session_of(session);
	struct reader reader = { s, listing,
				 (uint32_t)min_u64(s->channel.terms.most_transact, SMB_CREDIT_BYTES),
				 STATUS_OK };
	enum status status;

	listing->count = 0;
	/* Whoever wants the names may be about to remove them. */
	if (listing->visit && *directory && smb_hides_symlink(s, directory))
		return STATUS_SYMLINK;
	if (listing->expected <= FEW_ENTRIES && list_briefly(&reader, directory, &status))
		return status;
	return list_fully(&reader, directory);
}
