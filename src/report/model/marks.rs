//! Gives a report its marks, and splits it into each entrant's own feedback.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem;

use super::{Audience, Report, TaskReport};
use crate::run::Filter;
use crate::score::Mark;
use crate::score::marks::{Marker, out_of};

impl Report<'_> {
    /// Marks the tasks that a filter admits. It matters which those are, since tasks can share a column.
    pub(super) fn give_marks(&mut self, filter: &Filter) {
        let (plan, audience) = (&self.run.plan, self.audience);
        let tasks = self.tasks.iter_mut().filter(|task| {
            audience != Audience::Public
                && filter.has_task(&task.name)
                && plan.class.marks_task(&task.name)
        });
        let tasks = Vec::from_iter(tasks);
        let names = Vec::from_iter(tasks.iter().map(|task| &*plan.tasks[task.index].name));
        let authors = plan.tasks.iter().flat_map(|task| &task.entries).flat_map(|one| &one.author);
        let with_work = HashSet::<&usize>::from_iter(authors.flat_map(|author| &author.rows));
        for (task, out_of) in tasks.into_iter().zip(out_of(&plan.class, &names)) {
            let (own, table) = (&plan.tasks[task.index], &self.lookups.tables[task.index]);
            let marker =
                out_of.clone().and_then(|out_of| Marker::new(&plan.class, own, table, out_of));
            task.out_of = Some(marker.as_ref().map_err(String::clone).and(out_of));
            // A status speaks of all the tasks at once, so work in any of them explains it.
            let absent = task.missing.iter().map(|person| person.row);
            let absent = Vec::from_iter(absent.filter(|row| !with_work.contains(row)));
            let unseen = plan.class.roster.iter().flat_map(|roster| roster.unseen_work(&absent));
            let looks = unseen.filter_map(|(row, reason)| {
                let out_of = task.out_of.clone()?.ok()?;
                Some((row, Mark { out_of, look: Some(reason.to_owned()), ..Mark::default() }))
            });
            task.absentees_marks =
                looks.chain(marker.iter().flat_map(Marker::teachers_marks)).collect();
            for row in &mut task.entries {
                (row.mark, row.members) = Default::default();
                marker.iter().for_each(|marker| marker.mark(row));
                let marks = row.mark.iter_mut().chain(row.members.values_mut());
                marks.flat_map(|mark| &mut mark.look).for_each(|look| audience.cut_text(look));
                row.members.keys().for_each(|person| drop(task.absentees_marks.remove(person)));
            }
        }
    }

    /// Gives people other marks. Each mark comes with the task's place and the person's row in the roster.
    pub(in crate::report) fn replace_marks(&mut self, marks: Vec<(usize, usize, Mark)>) {
        for task in &mut self.tasks {
            let own = marks.iter().filter(|(index, ..)| *index == task.index);
            let mut own = BTreeMap::from_iter(own.map(|(_, person, mark)| (*person, mark.clone())));
            for row in &mut task.entries {
                for (person, mark) in &mut row.members {
                    own.remove(person).into_iter().for_each(|new| *mark = new);
                }
                // A mark that all of an entry's authors have is the entry's.
                let first = row.members.values().next().filter(|first| first.kept.is_some());
                if first.is_some_and(|first| row.members.values().all(|one| one.kept == first.kept))
                {
                    row.mark = first.cloned();
                }
            }
            task.absentees_marks.append(&mut own);
        }
    }

    /// Splits a report for entrants into each entrant's own, also for those who handed in nothing.
    /// The rows are moved out first, so each part costs the same in a class of any size.
    pub(in crate::report) fn per_entrant(mut self) -> impl Iterator<Item = Self> {
        let (mut rows, mut absences) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        let (mut absentees, mut absentees_marks) = (HashMap::new(), Vec::new());
        for task in &mut self.tasks {
            for row in mem::take(&mut task.entries) {
                rows.entry(row.name.clone()).or_default().push((task.index, row));
            }
            for person in mem::take(&mut task.missing) {
                absentees.insert(person.name.clone(), person.row);
                absences.entry(person.row).or_default().push((task.index, person));
            }
            absentees_marks.push(mem::take(&mut task.absentees_marks));
        }
        let overall =
            mem::take(&mut self.overall).into_iter().map(|row| (row.name.clone(), Some(row)));
        let empty_handed = mem::take(&mut self.empty_handed).into_iter().map(|name| (name, None));
        overall.chain(empty_handed).map(move |(name, overall)| {
            let (mut own, entries) = (self.clone(), rows.remove(&name).unwrap_or_default());
            // An entry may be called otherwise than its author is in the roster, so absences go by row.
            let authors =
                entries.iter().flat_map(|(_, row)| &row.author).filter(|one| !one.is_group);
            let mut people = BTreeSet::from_iter(authors.flat_map(|author| author.rows.clone()));
            people.extend(absentees.get(&name).filter(|_| entries.is_empty()));
            own.empty_handed.extend(overall.is_none().then(|| name.clone()));
            own.overall.extend(overall);
            entries.into_iter().for_each(|(task, row)| own.tasks[task].entries.push(row));
            own.narrow(Filter { entries: vec![name], ..self.filter.clone() });
            for (task, person) in people.iter().flat_map(|row| absences.get(row)).flatten() {
                let mark =
                    absentees_marks[*task].get(&person.row).map(|mark| (person.row, mark.clone()));
                let task = &mut own.tasks[*task];
                task.is_shown |= self.filter.has_task(&task.name);
                task.missing.push(person.clone());
                task.absentees_marks = BTreeMap::from_iter(mark);
            }
            own
        })
    }

    /// The rows of the roster whose feedback this is.
    pub(in crate::report) fn recipients(&self) -> BTreeSet<usize> {
        let tasks = self.shown_tasks();
        let absent = tasks.clone().flat_map(|task| &task.missing).map(|person| person.row);
        let authors = tasks.flat_map(|task| &task.entries).flat_map(|row| &row.author);
        authors.flat_map(|author| author.rows.clone()).chain(absent).collect()
    }

    /// A group's feedback for one of its members, who may have a mark of their own.
    pub(in crate::report) fn for_member(&self, person: usize) -> Self {
        let mut own = self.clone();
        for task in &mut own.tasks {
            // A group of one name can have other members in another task.
            task.entries.retain(|row| {
                row.author.as_ref().is_some_and(|author| author.rows.contains(&person))
            });
            task.entries.iter_mut().for_each(|row| row.mark = row.members.get(&person).cloned());
            task.missing.retain(|absentee| absentee.row == person);
            task.is_shown &= !task.entries.is_empty() || !task.missing.is_empty();
        }
        own
    }
}

impl TaskReport {
    /// The name of each entry or absent person that gets no mark until the teacher has looked, with the reason.
    pub(in crate::report) fn looks(&self) -> impl Iterator<Item = (&String, &String)> {
        let entries = self.entries.iter().filter_map(|row| {
            let mut marks =
                row.mark.iter().filter(|_| row.members.is_empty()).chain(row.members.values());
            Some((&row.name, marks.find_map(|mark| mark.look.as_ref())?))
        });
        entries.chain(self.missing.iter().filter_map(|person| {
            Some((&person.name, self.absentees_marks.get(&person.row)?.look.as_ref()?))
        }))
    }
}
