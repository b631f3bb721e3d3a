# The node must be stopped, or it could load jars of two releases.
- name: Look for Java
  ansible.builtin.stat: {path: /usr/bin/java}
  register: keelson_java

- name: Install Java
  ansible.builtin.apt: {name: default-jre-headless, update_cache: true}
  when: not keelson_java.stat.exists

- name: Copy the package
  ansible.builtin.copy: {src: "{{ keelson_package }}", dest: /var/cache/keelson.deb, mode: "0644"}

- name: Install the package
  ansible.builtin.apt: {deb: /var/cache/keelson.deb, allow_downgrade: true, install_recommends: false}

- name: Write the settings
  ansible.builtin.template: {src: "{{ item }}.j2", dest: "/etc/keelson/{{ item }}", group: keelson, mode: "0640"}
  loop: [node.properties, jvm.options]
