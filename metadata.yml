# Describes a knowledge base to Datasette:  datasette reviews.db -m metadata.yml
#
# The reviewkb plugin applies the same descriptions to a file of any other name, and serves only the tables
# that are described. Edit a copy to change them, or to add `allow` blocks: yours win.
# A table's page shows its columns in the order in which they stand here.
title: Review history
databases:
  reviews:
    description: What was proposed, who reviewed it, what they said and what was decided.
    tables:
      reviews:
        description: One reviewer on one discussion, with their standing stance and how the discussion ended.
        facets: [reviewer, topic, decision]
        sort_desc: created_at
        size: 50
        columns:
          discussion: The discussion's key.
          title: The discussion's title.
          reviewer: Any human who spoke and is not known to be the author.
          stance: >-
            Where the reviewer stands in the end. applied, approve, stale (approved an earlier revision), reject,
            changes, addressed (a request that was met, or overtaken by a merge), concept or none.
          decision: How the discussion ended.
          topics: All of its topics, as a JSON array. A filter or facet on topic matches any of them.
          evidence: The sentence that shows it.
          created_at: When the reviewer first spoke.
          project: The repository, list or forum.
          url: Where to read the original.
          topic: The discussion's main topic.
          comments: How many messages the reviewer wrote in it.
          evidence_ref: The message that shows the stance.
          waits_on: author or reviewer, while an objection stands.
          revision: The revision that the stance is of.
          inferred_topics: Those of its topics that no tag, label or path states.
      discussions:
        description: A pull request, a change, a patch series, an issue or a thread. The search box looks in titles.
        label_column: title
        facets: [project, topic, decision]
        fts_table: discussions_fts
        fts_pk: id
        sort_desc: created_at
        size: 50
        columns:
          key: OWNER/REPO#N, HOST/GROUP/NAME!N, HOST/c/N, HOST/D123, HOST/t/ID, the first mail's Message-ID, or page:HASH.
          title: Its title, without reply and patch tags.
          decision: >-
            merged, reverted, approved (not known to have landed), changes_requested, rejected, withdrawn,
            superseded, closed (reason unknown) or undecided.
          author: Who opened it.
          topics: All of its topics, as a JSON array. A filter or facet on topic matches any of them.
          created_at: When it was opened.
          kind: pull_request, merge_request, change, revision, patch, rfc, issue or thread.
          project: The repository, list or forum.
          number: Its number on the forge.
          url: Where to read the original.
          draft: 1 for a draft or a work in progress.
          updated_at: When it last changed.
          topic: Its main topic.
          state: What the platform says. open, closed, merged or abandoned.
          closed_at: When the platform closed it.
          closed_by: Who closed or merged it.
          base_branch: The branch that it was meant for.
          merge_commit: The commit by which it landed.
          version: The version of a mailed series.
          labels: Its labels on the platform, as a JSON array.
          state_reason: Why the platform says that an issue was closed.
          change_id: Gerrit's Change-Id.
          inferred_topics: Those of its topics that no tag, label or path states.
      messages:
        description: One mail, post or comment. The search box looks in the writer's own words.
        label_column: author
        facets: [author]
        fts_table: messages_fts
        fts_pk: id
        size: 50
        columns:
          ref: Its web address, id or Message-ID, else a hash.
          discussion: The discussion that it belongs to.
          author: Who wrote it.
          created_at: When it was written, in UTC; a bare date where the zone is unknown.
          text: The writer's own words, without quotes, signatures and patches.
          stance: approve, concept, changes, reject, applied or none.
          position: Its place in the discussion.
          parent: The message that it answers.
          role: author, reviewer or bot.
          kind: description, comment, review, inline, mail, recovered (known only from a quote) or event.
          action: What the platform recorded with it, such as approved or merged.
          url: Where to read the original.
          subject: A mail's subject.
          markdown: 1 if it is written in Markdown.
          body: The message as written, where that differs from text.
          association: The writer's standing on the platform, such as member.
          revision: The revision that it was written on.
          sha: The commit that it was written on.
          hidden: Why the platform hides it, if it does.
      remarks:
        description: One point in a message, with the quote that it answers.
        size: 50
        columns:
          ref: The message's ref; further remarks are REF#2, REF#3 and so on.
          text: The writer's own words.
          quote: The words or code that it answers.
          message: The message that holds it.
          position: Its place in the message.
          thread: The thread that it starts or follows.
      threads:
        description: A point raised, with the code that it is about and what came of it.
        facets: [outcome]
        size: 25
        columns:
          ref: Its first remark's ref.
          discussion: The discussion that it belongs to.
          point_text: The sentence that raises it.
          outcome: accepted, declined, deferred, answered, open or unknown.
          path: The file commented on.
          line: The line commented on.
          message: The message that raised it.
          function: The function in which the hunk ends.
          resolved: 1 if it was marked resolved on the platform.
          hunk: The diff, ending at the line commented on.
          outdated: 1 if the code has changed since.
          side: old or new, the side of the diff commented on.
          point: request, nit, question or remark.
          waits_on: author or reviewer, while it is open.
      decisions:
        description: A discussion's decision or a thread's outcome, with the sentence that shows it.
        facets: [decision]
        sort_desc: decided_at
        size: 50
        columns:
          discussion: The discussion.
          decision: The decision or the outcome.
          decided_by: Who decided.
          decided_at: When.
          evidence: The sentence that shows it.
          basis: platform, git, trailer, code, prose, inferred or corrected.
          thread: The thread whose outcome this is; empty for the discussion's own decision.
          evidence_ref: The message that shows it.
      people:
        description: One human or bot, across logins and addresses.
        label_column: name
        facets: [is_bot]
        columns:
          name: The login where one is known, else the display name.
          display_name: The full name.
          login: The login on the forge.
          is_bot: 1 for a bot.
          host: The forge that the login is on.
      discussion_topics:
        description: A topic of a discussion, and where it was read from.
        facets: [topic, basis]
        columns:
          discussion: The discussion.
          topic: The topic, with its spellings folded into one.
          basis: tag, label, path, inferred or corrected.
      discussion_files:
        description: A file that a discussion changes.
        facets: [path]
        columns:
          discussion: The discussion.
          path: The file.
          basis: changed, or commented where only an inline comment shows that it was touched.
      commits:
        description: A commit of a pull request, or a mailed patch.
        size: 25
        columns:
          discussion: The discussion.
          position: Its place in the discussion.
          message: The mail that holds the patch.
          sha: The commit's hash.
          subject: The first line of its message.
          patch_id: A hash of the change that ignores line numbers and white space.
          text: The rest of its message.
          diff: The patch.
      revisions:
        description: A push, a force-push or a patch set.
        columns:
          discussion: The discussion.
          number: 1 for the first.
          sha: Its head commit.
          created_at: When it was pushed.
          forced: 1 for a force-push.
      votes:
        description: A score that a message gave, such as Code-Review +2.
        facets: [label, value]
        columns:
          discussion: The discussion.
          message: The message, which has the voter, the time and the revision.
          label: What was voted on.
          value: The score.
      proposals:
        description: The versions and attempts of one piece of work.
        columns:
          discussion: One of them.
          proposal: The one that stands for them all. That which landed, else the latest.
          position: 1 for the oldest.
      landed_patches:
        description: A patch that is known to have landed, where the platform does not say that all did.
        facets: [basis]
        columns:
          discussion: The discussion.
          position: The patch's place in it.
          subject: The patch's subject.
          sha: The commit that it became.
          basis: How that is known.
          evidence_ref: The message that says so.
      links:
        description: What one discussion says of another. The target need not be in this file.
        facets: [kind]
        columns:
          source: The discussion that speaks.
          target: The discussion spoken of.
          kind: mentions, supersedes, reverts or relands.
      aliases:
        description: A former key, ref or name, which every command and page still resolves.
        columns:
          alias: What it was called.
          target: What it is called now.
          kind: discussion, message or person.
      corrections:
        description: What was overruled with reviewkb correct.
        columns:
          kind: decision, outcome, topic, same_topic or same_person.
          subject: The discussion, thread, topic or person corrected.
          value: What holds instead.
          reason: Why.
          created_at: When.
      points:
        description: Each point raised in review, with who raised it and what came of it.
        size: 50
        columns:
          discussion: The discussion.
          title: Its title.
          raised_by: Who raised it.
          point_text: The sentence that raises it.
          outcome: accepted, declined, deferred, answered, open or unknown.
          path: The file commented on.
          line: The line commented on.
          raised_at: When.
          project: The repository, list or forum.
          point: request, nit, question or remark.
          thread: The thread.
          url: Where to read the original.
          topic: The discussion's main topic.
          topics: All of its topics, as a JSON array. A filter or facet on topic matches any of them.
          inferred_topics: Those of its topics that no tag, label or path states.
      follow_ups:
        description: Work that was put off until later, in a deferred thread or as a promise in a comment.
        facets: [topic]
        size: 50
        columns:
          discussion: The discussion.
          title: Its title.
          point_text: What was put off.
          promised_by: Who put it off.
          promise: The sentence, as it was written.
          promised_at: When.
          project: The repository, list or forum.
          topic: Its main topic.
          decision: How it ended.
          thread: The thread; empty for a promise outside one.
          evidence_ref: The message that says so.
          url: Where to read the original.
          raised_by: Who asked for it.
          path: The file commented on.
          line: The line commented on.
          topics: All of its topics, as a JSON array. A filter or facet on topic matches any of them.
          inferred_topics: Those of its topics that no tag, label or path states.
      dropped_proposals:
        description: Rejected and withdrawn proposals, with the reason as it was given.
        facets: [topic, decision]
        size: 50
        columns:
          discussion: The discussion.
          title: Its title.
          decision: rejected or withdrawn.
          decided_by: Who ended it.
          reason: The sentence that says why.
          decided_at: When.
          topics: All of its topics, as a JSON array. A filter or facet on topic matches any of them.
          project: The repository, list or forum.
          author: Who opened it.
          topic: Its main topic.
          evidence_ref: The message that says so.
          url: Where to read the original.
          inferred_topics: Those of its topics that no tag, label or path states.
      open_objections:
        description: Reviewers who still want changes to, or oppose, a discussion that has not ended.
        facets: [stance]
        size: 50
        columns:
          discussion: The discussion.
          title: Its title.
          reviewer: Who objects.
          stance: changes or reject.
          objection: The sentence, as it was written.
          objected_at: When.
          project: The repository, list or forum.
          topic: Its main topic.
          decision: Where it stands.
          evidence_ref: The message that says so.
          url: Where to read the original.
          topics: All of its topics, as a JSON array. A filter or facet on topic matches any of them.
          inferred_topics: Those of its topics that no tag, label or path states.
      reviewers_by_topic:
        description: Who reviews what, the most active first.
        size: 50
        columns:
          topic: The topic.
          reviewer: The reviewer.
          reviews: How many of its discussions they reviewed.
          sign_offs: How many they signed off.
          objections: In how many they last wanted changes or were opposed.
          comments: How many messages they wrote in them.
          last_review_at: When they last began a review of it.
      maintainers:
        description: Who has merged or applied changes, the most active first.
        columns:
          project: The repository or list.
          person: Who.
          changes_merged: How many.
          first_merged_at: When they first did.
          last_merged_at: When they last did.
      review_times:
        description: How long each discussion waited for its first review, and for its decision. Issues are left out.
        sort_desc: created_at
        size: 50
        columns:
          discussion: The discussion.
          title: Its title.
          decision: How it ended.
          hours_to_first_review: Hours from opening to the first review.
          days_to_decision: Days from opening to the decision.
          created_at: When it was opened.
          project: The repository, list or forum.
          author: Who opened it.
          topic: Its main topic.
          first_review_at: When a reviewer first spoke.
          decided_at: When it was decided.
          topics: All of its topics, as a JSON array. A filter or facet on topic matches any of them.
          inferred_topics: Those of its topics that no tag, label or path states.
    queries:
      semantic_search:
        title: Search by meaning
        description: The 20 messages nearest to a question, ranked as on the search page, joined to their discussions.
        sql: |-
          select d.key, d.title, d.decision, m.author, m.ref, substr(m.text, 1, 400) as text
          from json_each(search_messages(:question, 20)) as hit
          join messages as m on m.ref = hit.value
          join discussions as d on d.key = m.discussion
          order by hit.key
      comments_on_a_file:
        title: Points raised on a file
        description: The latest review threads on a file or a folder, given by its path, its name or a glob.
        sql: |-
          select t.path, t.function, t.outcome, m.author, m.ref, substr(m.text, 1, 400) as text, m.created_at
          from (
            select ref, message, path, function, outcome from threads
            where :path != '' and path in (
              select distinct path from threads
              where substr(path, 1, length(:path)) = :path
                 or lower('/' || path || '/') glob lower('*/' || trim(:path, '/') || '/*')
            )
          ) as t
          join messages as m on m.ref = t.message
          order by m.created_at desc limit 100
      longest_debates:
        title: Longest debates
        description: The discussions with the most messages, and how they ended.
        sql: |-
          select d.key, d.title, d.decision, busiest.messages
          from (
            select discussion, count(*) as messages from messages
            group by discussion order by messages desc limit 50
          ) as busiest
          join discussions as d on d.key = busiest.discussion
          order by busiest.messages desc
      reverted:
        title: Reverted, and why
        description: Changes that were backed out, with the reason as it was given.
        sql: |-
          select d.key, d.title, e.decided_by, e.decided_at, e.evidence, e.evidence_ref
          from decisions as e join discussions as d on d.key = e.discussion
          where e.decision = 'reverted'
          order by e.decided_at desc limit 100
      who_reviews_whom:
        title: Who reviews whom
        description: The people who most often review one author, given by login, name or address.
        sql: |-
          select r.reviewer, count(*) as reviews, sum(r.stance in ('approve', 'stale')) as approvals
          from discussions as d join reviews as r on r.discussion = d.key
          where d.author = person_name(:author)
          group by r.reviewer order by reviews desc limit 50
      decisions_by_year:
        title: Decisions by year
        description: How the discussions opened in each year ended.
        sql: |-
          select substr(created_at, 1, 4) as year, decision, count(*) as discussions
          from discussions
          group by year, decision order by year desc, discussions desc
