/* A study's folder, and the locks that let several processes work in it. The locks die with their process. */
#ifndef SK_STUDY_FOLDER_H
#define SK_STUDY_FOLDER_H

#include "base/files.h"
#include "study/study.h"

/* Refuses a folder that has files and is no study's, or is a newer stimkiln's. */
SK_MUST_USE bool sk_study_check_folder(const sk_study *study, sk_error *error);
/* Makes the folder and gives its lock file, or -1. A whole study has the folder to itself. Parts and jobs share it,
   and parts must all be of one study. */
SK_MUST_USE sk_fd sk_study_enter(const sk_study *study, sk_error *error);
/* Lets parts of another study begin. */
void sk_study_end_parts(const sk_study *study);
/* Names the runs that earlier settings left, which might be taken for this study's. */
void sk_study_note_stray_runs(const sk_study *study);

/* A report must not pass for current while the study is unfinished, so it stands aside under another name. Hold its
   lock for all of these. */
const char *sk_report_aside_path(const sk_study *study);
SK_MUST_USE bool sk_report_set_aside(const sk_study *study, const sk_product *report, sk_error *error);
SK_MUST_USE bool sk_report_bring_back(const sk_study *study, const sk_product *report, sk_error *error);
/* Both refuse one to which the user has added a file. Edited files are kept. */
SK_MUST_USE bool sk_report_check_aside(const sk_study *study, sk_error *error);
SK_MUST_USE bool sk_report_discard_aside(const sk_study *study, sk_error *error);

bool sk_product_try_lock(sk_fd locks, const sk_product *product);
SK_MUST_USE bool sk_product_lock(const sk_study *study, sk_fd locks, const sk_product *product, sk_error *error);
void sk_product_unlock(sk_fd locks, const sk_product *product);

#endif
